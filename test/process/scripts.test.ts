import { expect, test } from 'vitest';
import { readAttemptEvidence, runPlaytest } from '../support/playtests.ts';
import { buildFleetManifest, buildPlaytestManifest, createSandbox } from '../support/sandbox.ts';

const createScenario = (name: string, body: string) => ({
  name,
  script: `import { scenario } from 'labfleet/scenario';\nexport default scenario(async (game) => {\n${body}\n});`,
});

test('a script has the options of a run step, expectLog and log', async () => {
  const sandbox = await createSandbox();
  const scenarios = [
    createScenario(
      'passes',
      `game.log('reply:', await game.run('kill @e[type=item]', { allowFailure: true }));
       await game.run('list', { expect: 'players online', matches: '^There are [0-9]+ ' });
       await game.run('say deposit saved');
       await game.expectLog('deposit saved');
       await game.step(2);`,
    ),
    createScenario('fails', `await game.step(2);\nawait game.run('kill @e[type=item]');`),
  ];
  const { verdict } = await runPlaytest(
    sandbox,
    buildFleetManifest('f'),
    buildPlaytestManifest('t', { genre: 'test', fleet: 'f', scenarios }),
  );
  expect(verdict).toBe('Rejected');

  const evidence = await readAttemptEvidence(sandbox, 't');
  const blameByScenario = Object.fromEntries(evidence.plays.map(({ scenario, outcome }) => [scenario, outcome.blame]));
  expect(blameByScenario).toEqual({ passes: undefined, fails: 'subject' });
  expect(await sandbox.runOrFail('events', '--playtest', 't')).toMatch(
    /script\.log +Line 3: reply: No entity was found/,
  );
});
