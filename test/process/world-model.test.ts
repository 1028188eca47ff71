import { pathToFileURL } from 'node:url';
import * as fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { connect } from '../../controller/client/index.ts';
import { Sandbox, USES_REAL_GAME } from '../support/sandbox.ts';
import { MIRROR_DIRECTORY } from '../support/serve-mirror.ts';
import { COMMAND_ARBITRARIES, COMMAND_NAMES, createModelLab, WorldModel } from '../support/world-model.ts';

const { LABFLEET_MODEL_SEED, LABFLEET_MODEL_RUNS } = process.env;
const seed = Number(LABFLEET_MODEL_SEED ?? 1);
const numRuns = Number(LABFLEET_MODEL_RUNS ?? 3);

test(
  'no sequence of commands gives a lab an unexpected world without an error',
  { timeout: numRuns * 300_000 },
  async () => {
    if (!USES_REAL_GAME) vi.stubEnv('LABFLEET_MIRROR', pathToFileURL(MIRROR_DIRECTORY).href);
    const totals = { executedCommands: [], deletedBlobCount: 0 };
    const property = fc.asyncProperty(
      fc.commands(COMMAND_ARBITRARIES, { maxCommands: 60, size: 'max' }),
      async (commands) => {
        const sandbox = await new Sandbox().open();
        try {
          await using labfleet = await connect(sandbox.clientOptions);
          await createModelLab(labfleet);
          await fc.asyncModelRun(
            () => ({ model: new WorldModel(), real: Object.assign(totals, { labfleet }) }),
            commands,
          );
        } finally {
          await sandbox.close();
        }
      },
    );
    // Shrinking would start hundreds of servers. The report lists the commands that ran.
    await fc.assert(property, { seed, numRuns, endOnFailure: true, unbiased: true });

    if (LABFLEET_MODEL_SEED || LABFLEET_MODEL_RUNS) return;
    expect(new Set(totals.executedCommands)).toEqual(new Set(COMMAND_NAMES));
    expect(totals.deletedBlobCount).toBeGreaterThan(0);
  },
);
