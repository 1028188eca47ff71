import { randomUUID } from 'node:crypto';
import { resolve } from 'node:path';
import type { LabSpec } from '../../crd/lab.ts';
import { createDraft, type Draft, GROUP, type Lab } from '../../crd/resource.ts';
import { hashJson } from '../util/digest.ts';
import { createTerminalError } from '../util/failure.ts';
import { applyAndWait } from '../client/apply.ts';
import type { Client } from '../operations/client.ts';
import { readManifests } from '../manifest/read.ts';
import { uploadManifestSources } from '../manifest/upload.ts';
import { assertValidManifest } from '../manifest/validate.ts';
import { hasAcceptedEula } from '../provisioning/provision.ts';
import { incrementToken } from '../provisioning/provision-spec.ts';
import { deleteResource } from '../operations/resources.ts';
import { applyOverride } from '../reconcilers/fleet/variants.ts';
import { needsRestartAfterWorldLoss } from '../reconcilers/lab/decide.ts';
import { findCondition } from '../resources/conditions.ts';
import { isLive } from '../protocol/run-plan.ts';

/** The configuration that the builder methods of `LabContainer` accumulate. */
export interface LabContainerOptions {
  manifest?: { path: string; lab?: string };
  changes: Partial<LabSpec>[];
  name?: string;
  labels: Record<string, string>;
  network?: string;
  aliases: string[];
  reuse?: boolean;
  startupTimeoutMs: number;
}

const TESTCONTAINERS_LABEL = `${GROUP}/testcontainers`;

const uploadSpecSources = async ({ store }: Client, spec: Partial<LabSpec>, directory: string): Promise<LabSpec> =>
  ((await uploadManifestSources(store, createDraft('Lab', { name: '' }, spec as LabSpec), directory)) as Draft<'Lab'>)
    .spec;

/**
 * Merges `changes` into the base spec. Local files are referenced by hash, so a rebuilt jar changes the spec and
 * prevents reuse of the old lab.
 */
export async function buildLabSpec(client: Client, { manifest, changes }: LabContainerOptions): Promise<LabSpec> {
  let spec = manifest ? await readManifestLabSpec(client, manifest) : ({ acceptEula: hasAcceptedEula() } as LabSpec);
  for (const change of changes) spec = applyOverride(spec, await uploadSpecSources(client, change, resolve()));
  if (spec.acceptEula) return spec;
  throw createTerminalError(
    'EulaNotAccepted',
    'If you accept https://aka.ms/MinecraftEULA, call acceptEula() or set LABFLEET_ACCEPT_EULA=true.',
  );
}

async function readManifestLabSpec(
  client: Client,
  { path, lab }: NonNullable<LabContainerOptions['manifest']>,
): Promise<LabSpec> {
  const loaded = await readManifests([path]);
  const [selected, ...others] = loaded.flatMap(({ manifest, directory }) =>
    manifest.kind === 'Lab' && (lab === undefined || manifest.metadata.name === lab)
      ? [{ ...manifest, directory }]
      : [],
  );
  if (!selected)
    throw createTerminalError('InvalidManifest', `There is no Lab ${lab ? `named ${lab} ` : ''}in ${path}.`);
  if (others.length > 0)
    throw createTerminalError(
      'Usage',
      `${path} contains ${others.length + 1} Labs. Pass the name of one as the \`lab\` argument of fromManifest().`,
    );
  for (const { manifest } of loaded) if (manifest.kind === 'ConfigMap') await client.saveConfigMap(manifest);
  return uploadSpecSources(client, selected.spec, selected.directory);
}

/** Creates or reuses a lab with `spec`, waits until it is Ready, and returns its name. */
export async function launchLab(client: Client, spec: LabSpec, options: LabContainerOptions): Promise<string> {
  const { reuse, labels, network, aliases, startupTimeoutMs } = options;
  const suffix = reuse ? hashJson([spec, labels, network ?? '', aliases]) : randomUUID().replaceAll('-', '');
  const name = options.name ?? `tc-${suffix.slice(0, 12)}`;
  const existingLab = await findReusableLab(client, name, options);
  // Reuse does not accept the loss of a world.
  const shouldRestart = existingLab && !isLive(existingLab) && !needsRestartAfterWorldLoss(existingLab);
  const restart = shouldRestart ? incrementToken(existingLab.spec.restart) : existingLab?.spec.restart;
  const desired = createDraft(
    'Lab',
    { name, labels: { [TESTCONTAINERS_LABEL]: 'true' } },
    { ...spec, running: true, restart },
  );
  assertValidManifest(desired);

  const timeoutSignal = AbortSignal.timeout(startupTimeoutMs);
  try {
    await applyAndWait(client, desired, resolve(), timeoutSignal);
    return name;
  } catch (error) {
    const cause = timeoutSignal.aborted ? await createStartTimeoutError(client, name, startupTimeoutMs) : error;
    // Ignore a deletion error: it may have the same cause as the startup error, which is the error to report.
    if (!existingLab) await deleteResource(client, 'Lab', name).catch(() => false);
    throw cause;
  }
}

/**
 * Returns the existing lab `name` if it can be reused. Deletes a testcontainers lab that failed or that Ryuk removed.
 * Throws `Exists` for any other lab with that name.
 */
async function findReusableLab(client: Client, name: string, { reuse }: LabContainerOptions): Promise<Lab | undefined> {
  const lab = await client.get('Lab', name);
  if (!lab) return undefined;
  const isManaged = lab.metadata.labels?.[TESTCONTAINERS_LABEL] !== undefined;
  if (isManaged && lab.status?.phase === 'Failed') {
    await deleteResource(client, 'Lab', name);
    return undefined;
  }
  if (isManaged && reuse) return lab;
  const advice = isManaged ? 'Add withReuse()' : 'Choose another name';
  throw createTerminalError(
    'Exists',
    `Lab "${name}" already exists. ${advice}, or run \`labfleet delete lab ${name}\`.`,
  );
}

async function createStartTimeoutError(
  { records, namespace }: Client,
  name: string,
  startupTimeoutMs: number,
): Promise<Error> {
  const lab = await records.get('Lab', { namespace, name });
  const progressMessage = (lab && findCondition(lab, 'Reconciling')?.message) ?? '';
  return createTerminalError(
    'StartTimeout',
    `Lab ${name} was not ready after ${startupTimeoutMs} ms. ${progressMessage}`.trim(),
  );
}
