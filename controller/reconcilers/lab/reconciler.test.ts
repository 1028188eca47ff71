import { join } from 'node:path';
import { expect, it, vi } from 'vitest';
import { buildNewLab, PORTS, buildStartedLab } from '../../../test/support/resources.ts';
import { getLockInputs } from '../../artifacts/inputs.ts';
import { createKeyedMutex } from '../../util/concurrency.ts';
import { hashJson } from '../../util/digest.ts';
import { TemporaryStore } from '../../../test/fixtures/events.ts';
import { SqliteResourceStore } from '../../storage/sqlite/resource-store.ts';
import { putJson } from '../../storage/store.ts';
import { reconcileLab } from './reconciler.ts';
import type { ReconcilerContext } from '../context.ts';
import { computeLabStatus } from './status.ts';
import { RUNTIME_CAPABILITIES } from '../../protocol/runtime-capabilities.ts';

it('starts no run with observeOnly, even if an outdated run is absent', async () => {
  await using store = new TemporaryStore();
  const records = new SqliteResourceStore(join(store.home, 'records.db'));
  const lab = await records.create(buildNewLab());
  const { sha256 } = await putJson(store, {});
  const lock = { sha256, inputs: hashJson(getLockInputs(lab.spec)), content: 'newer' };
  const status = { run: 1, ports: PORTS, lock, latest: { ...buildStartedLab().status!.latest!, plan: sha256 } };
  await records.updateStatus({ ...lab, status: computeLabStatus({ ...lab, status }, { usesLoopback: true }) });
  const runtime = {
    capabilities: RUNTIME_CAPABILITIES.process,
    observeRun: async () => ({ state: 'absent' }),
    isPortFree: async () => true,
    getSpoolReader: vi.fn(),
    removeRun: vi.fn(),
    startRun: vi.fn(),
  };
  const context = { records, runtime, store: () => store, exclusive: createKeyedMutex(), masterKey: 'key' };

  await reconcileLab(context as unknown as ReconcilerContext, lab.metadata, { observeOnly: true });
  expect(runtime.startRun).not.toHaveBeenCalled();
  expect((await records.get('Lab', lab.metadata))?.status).toMatchObject({
    run: 1,
    latest: { end: { reason: 'Rollout' } },
  });
  records.close();
});
