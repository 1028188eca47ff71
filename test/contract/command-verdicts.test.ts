// @module-tag not-docker

import { expect, test } from 'vitest';
import { readAttemptEvidence, runPlaytest } from '../support/playtests.ts';
import { buildLabManifest, buildPlaytestManifest, createSandbox } from '../support/sandbox.ts';

const SET_SCORE = [{ run: 'scoreboard objectives add o dummy' }, { run: 'scoreboard players set #n o 1' }];

test('a frozen lab has run no tick, and `exec` and `run` fail exactly when the game reports a failure', async () => {
  const sandbox = await createSandbox();
  await sandbox.apply(buildLabManifest('a', { frozen: true }));
  expect(await sandbox.runOrFail('exec', 'a', 'time query gametime')).toBe('The game time is 0 tick(s)');
  const expectedExitCodes = [
    ['scoreboard objectives add o dummy', 0],
    ['scoreboard objectives add o dummy', 0],
    ['kill @e[type=minecraft:item]', 1],
    ['execute as @a run say hi', 1],
    ['execute unless entity @a[scores={o=1}]', 0],
    ['execute unless entity @a[scores={typo=1}]', 1],
  ] as const;
  for (const [command, code] of expectedExitCodes)
    expect((await sandbox.run('exec', 'a', command)).code, command).toBe(code);

  const scenarios = [
    {
      name: 'allowed',
      steps: [...SET_SCORE, ...SET_SCORE, { run: 'kill @e[type=minecraft:item]', allowFailure: true }],
    },
    { name: 'failed', steps: [{ run: 'execute if score #n o matches 2' }] },
    { name: 'misspelt', steps: [{ assert: 'unless entity @a[scores={typo=1..}]' }] },
  ];
  const result = await runPlaytest(sandbox, buildPlaytestManifest('t', { genre: 'test', lab: 'a', scenarios }));
  expect(result).toMatchObject({ code: 1, verdict: 'Rejected' });
  const { plays } = await readAttemptEvidence(sandbox, 't');
  expect(plays.map(({ outcome }) => [outcome.blame, outcome.message])).toEqual([
    [undefined, expect.any(String)],
    ['subject', '`execute if score #n o matches 2` answered "Test failed", which the game reported as a failure.'],
    ['driver', expect.stringContaining("Unknown scoreboard objective 'typo'")],
  ]);
});
