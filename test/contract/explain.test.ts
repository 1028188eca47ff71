import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { assertPassed, connect } from '../../controller/client/index.ts';
import { buildLabManifest, buildPlaytestManifest, createSandbox } from '../support/sandbox.ts';

it('explains and reports a verdict after the playtest and its lab are deleted', { tags: 'portable' }, async () => {
  const sandbox = await createSandbox();
  const steps = [{ run: 'say <b>hello</b>' }, { step: 2 }, { assert: 'if entity @e[type=minecraft:tnt]' }];
  const scenarios = [
    { name: 'lit', steps },
    { name: 'ticks', steps: [{ step: 1 }] },
    { name: 'listed', steps: [{ run: 'list', expect: 'absent' }] },
  ];
  const buildPack = (name: string, source: string) => ({
    name,
    files: { [`data/${name}/function/run.mcfunction`]: source },
  });
  const libraryPack = buildPack('library', 'function library:missing');
  const subjectPack = buildPack('fuse', 'say lit');
  const spec = { genre: 'test' as const, lab: 'bare', subject: ['fuse'], scenarios };
  const manifest = await sandbox.writeManifests(
    buildLabManifest('bare', { datapacks: [libraryPack, subjectPack] }),
    buildPlaytestManifest('fuse', spec),
  );
  const applied = await sandbox.run('apply', '-f', manifest);
  expect(applied.code).toBe(1);
  const expectedResults =
    /✗ lit: .*ExpectationFailed.*tnt.*✓ ticks: 1 of 1 passed.*✗ listed: .*absent.*Warning \(gate loaded.*library:missing/s;
  expect(applied.stdout).toMatch(expectedResults);
  {
    await using labfleet = await connect(sandbox.clientOptions);
    const result = await labfleet.playtest('fuse', spec);
    expect(() => assertPassed(result)).toThrow(expectedResults);
  }
  await sandbox.runOrFail('delete', '-f', manifest);

  expect(await sandbox.runJson('explain', 'fuse')).toMatchObject({
    verdict: 'Rejected',
    outcome: { blame: 'subject' },
    variants: [{ trials: 1, reachedGates: 1, passedGates: 0 }],
    trial: {
      decision: {
        event: { type: 'step', failed: true },
        causes: [{ text: 'execute if entity @e[type=minecraft:tnt]' }, { text: 'Test failed' }],
      },
    },
  });
  const explanation = await sandbox.runOrFail('explain', '--playtest', 'fuse');
  expect(explanation).toMatch(expectedResults);
  expect(explanation).toContain('The deciding event, in scenario listed');
  expect(explanation).toMatch(/The console\n( {2}│.*\n)* {2}│.*<b>hello<\/b>/);

  const readSandboxFile = (file: string) => readFile(join(sandbox.directory, file), 'utf8');
  await sandbox.runOrFail('report', 'fuse', '--output', 'out/report.html');
  expect(await readSandboxFile('out/report.html')).toContain('&#60;b&#62;hello');
  await sandbox.runOrFail('report', 'fuse', '--output', 'junit.xml');
  const junit = await readSandboxFile('junit.xml');
  expect(junit).toContain('tests="3" failures="2" errors="0"');
  expect(junit).toMatch(/name="listed, trial 1".*<failure .*absent.*The deciding event, in scenario listed/s);
  sandbox.env.GITHUB_STEP_SUMMARY = await sandbox.write('summary', 'An earlier step\n');
  await sandbox.runOrFail('report', '--name', 'fuse', '--format', 'github');
  expect(await readSandboxFile('summary')).toMatch(/^An earlier step\n## ❌ Playtest fuse: Rejected/);
});
