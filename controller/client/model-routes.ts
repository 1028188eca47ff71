import type { PlaytestSpec } from '../../crd/playtest.ts';
import type { Manifest } from '../../crd/resource.ts';
import { assertModelReachable, listModels } from '../llm/route.ts';
import type { Client } from '../operations/client.ts';
import { RUNTIME_CAPABILITIES } from '../protocol/runtime-capabilities.ts';

/**
 * Throws if the runtime cannot reach a model of the Playtest `manifest`. Admission repeats this check, but only after a
 * Lab from the same file has begun to start.
 */
export async function assertModelRoutes(client: Client, manifest: Manifest): Promise<void> {
  if (manifest.kind !== 'Playtest') return;
  const spec = manifest.spec as PlaytestSpec;
  const models = listModels(spec.scenarios, spec.judges);
  if (models.length === 0) return;
  // A playtest uses the runtime of its lab or fleet.
  const key = { namespace: client.namespace, name: spec.lab ?? spec.fleet ?? '' };
  const runtimeName = client.getRuntimeName(await client.records.get(spec.lab ? 'Lab' : 'LabFleet', key));
  for (const { baseURL } of models) assertModelReachable(baseURL, RUNTIME_CAPABILITIES[runtimeName]);
}
