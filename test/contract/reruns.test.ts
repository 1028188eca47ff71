import { expect, test } from 'vitest';
import { readAttemptEvidence, runPlaytest } from '../support/playtests.ts';
import { buildLabManifest, buildPlaytestManifest, createSandbox } from '../support/sandbox.ts';
import { buildLoadPack } from '../support/subjects.ts';

test(
  'a rerun on a named lab starts from the checkpoint of a user change, and saves the replaced world',
  { tags: 'portable' },
  async () => {
    const sandbox = await createSandbox();
    const subjectLab = buildLabManifest('one', { datapacks: [buildLoadPack()] });
    const steps = [{ run: 'scoreboard players add count o 1' }, { assert: 'if score count o matches 6' }];
    const buildPlaytest = (rerun: number) =>
      buildPlaytestManifest('counts', { genre: 'test', lab: 'one', rerun, scenarios: [{ name: 'adds', steps }] });
    const readCount = (name: string) => sandbox.runOrFail('exec', '--name', name, 'scoreboard players get count o');

    const [{ metadata, status: initialStatus }] = await sandbox.apply(subjectLab);
    await sandbox.runOrFail('exec', '--name', 'one', 'scoreboard players set count o 5');
    await sandbox.runOrFail('snapshot', 'one', 'one-run-1');
    expect(await runPlaytest(sandbox, subjectLab, buildPlaytest(1))).toMatchObject({ code: 0, verdict: 'Passed' });
    expect(await sandbox.getLabStatus('one')).toMatchObject({ run: 1 });

    await sandbox.runOrFail('exec', '--name', 'one', 'scoreboard players set count o 40');
    const output = await sandbox.runOrFail('apply', '-f', await sandbox.writeManifests(subjectLab, buildPlaytest(2)));
    expect(output).toContain('Its previous world is saved as snapshot one-run-1-2.');
    expect((await readAttemptEvidence(sandbox, 'counts')).filterByType('lab.reset')).toMatchObject([
      { data: { run: 2, snapshot: 'one-run-1-2', checkpoint: expect.stringMatching(/^[0-9a-f]{64}$/) } },
    ]);
    const [resetLab] = await sandbox.apply(subjectLab);
    expect(resetLab.metadata.generation).toBe(metadata.generation);
    expect(resetLab.status).toMatchObject({ run: 2, latest: { revision: initialStatus.latest.revision } });

    await sandbox.apply(buildLabManifest('restored', { world: { snapshot: 'one-run-1-2' } }));
    expect(await readCount('restored')).toContain('has 40');
  },
);
