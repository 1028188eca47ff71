import type { PlaytestSpec } from '../../crd/playtest.ts';
import { LABELS, type Playtest, type Resource } from '../../crd/resource.ts';
import { readConfigMapValue } from '../artifacts/config-map.ts';
import { listResolvedFiles, type Lock } from '../artifacts/lock.ts';
import { sha256 } from '../util/digest.ts';
import { createTerminalError } from '../util/failure.ts';
import { findSnapshot } from '../events/snapshots.ts';
import type { AttemptState } from '../evaluation/attempt-state.ts';
import { computeSubjectFingerprint } from '../reconcilers/playtest/subject.ts';
import { ignoreMissingBlob, readJson } from '../storage/store.ts';
import type { Client } from '../operations/client.ts';
import { loadAttemptState } from './history.ts';

const RERUN_ADVICE = 'a new value, as `labfleet apply --rerun` does.';

const describeTarget = ({ lab, fleet }: PlaytestSpec): string => (fleet ? `fleet ${fleet}` : `lab ${lab}`);

const describeChange = (changedObject: string): string =>
  `${changedObject} changed. To play again, give its \`rerun\` ${RERUN_ADVICE}`;

/**
 * Returns a message if the subject changed after the playtest's verdict. That can happen because a playtest reruns only
 * when its own spec changes. `loadedState` is the state of the playtest's attempt, if the caller has it.
 */
export async function findOutdatedReason(
  client: Client,
  { metadata: { name, uid }, spec, status }: Playtest,
  loadedState?: AttemptState,
): Promise<string | undefined> {
  if (!status?.verdict) return undefined;
  const attemptState = loadedState ?? (await loadAttemptState(client, { name, uid, number: status.attempt }));
  const { subject: playedSubject, subjectFormat = 1 } = attemptState.started?.data ?? {};
  const currentSubject = await computeSubjectFingerprint(client.records, client.namespace, spec, subjectFormat);
  if (!playedSubject || !currentSubject) return undefined;
  const change =
    playedSubject === currentSubject
      ? await findContentChange(client, attemptState)
      : describeChange(describeTarget(spec));
  return change && `The verdict of playtest ${name} is from before ${change}`;
}

/** For an unchanged spec: describes how the content that was played differs from the current one, and what to do. */
async function findContentChange(client: Client, attemptState: AttemptState): Promise<string | undefined> {
  const target = describeTarget(attemptState.spec);
  const playedLabs = attemptState.plays.flatMap(({ started }) => started?.data.lab ?? []);
  if (playedLabs.some(({ restartPending }) => restartPending))
    return `${target} restarted with its current spec. Restart the lab, and give the playtest's \`rerun\` ${RERUN_ADVICE}`;
  const playedLocks = await readLocks(
    client,
    playedLabs.map(({ lock }) => lock),
  );
  if (await isResolvedDifferently(client, attemptState.spec, playedLocks)) return describeChange(target);
  const source = await findChangedSource(client, playedLocks, await readTargetSpecText(client, attemptState.spec));
  if (source?.startsWith('snapshot ') && attemptState.spec.reset !== false) return describeChange(source);
  if (source)
    return `${source} changed. To play with the new content, give ${target} a new \`refresh\`, and the playtest's \`rerun\` ${RERUN_ADVICE}`;
  const scenario = await findChangedScript(client, attemptState);
  return scenario && describeChange(`the script of scenario ${scenario}`);
}

async function readTargetSpecText({ records, namespace }: Client, { lab = '', fleet }: PlaytestSpec): Promise<string> {
  return JSON.stringify((await records.get(fleet ? 'LabFleet' : 'Lab', { namespace, name: fleet ?? lab }))?.spec ?? {});
}

/** Reads the Locks with the given `hashes`, skipping any that is missing from the store. */
async function readLocks({ store }: Client, hashes: (string | undefined)[]): Promise<Lock[]> {
  const uniqueHashes = [...new Set(hashes)].filter((hash) => hash !== undefined);
  const locks = await Promise.all(uniqueHashes.map((hash) => readJson<Lock>(store, hash).catch(ignoreMissingBlob)));
  return locks.filter((lock) => lock !== undefined);
}

/** Pairs the fingerprint of each spec entry with the hash that it resolved to. */
const listResolutions = (lock: Lock): [string, string][] => [
  [lock.gameSource, lock.game.id],
  ...listResolvedFiles(lock).map((file): [string, string] => [file.source, file.sha256]),
];

/** A lab or fleet that is created again from the same spec can resolve a URL or a version to other bytes. */
async function isResolvedDifferently(
  client: Client,
  { lab, fleet }: PlaytestSpec,
  playedLocks: Lock[],
): Promise<boolean> {
  const labs = (await client.records.list('Lab', client.namespace)).filter(({ metadata }) =>
    fleet ? metadata.labels?.[LABELS.fleet] === fleet && !metadata.labels[LABELS.claim] : metadata.name === lab,
  );
  const currentLocks = await readLocks(
    client,
    labs.map(({ status }) => status?.lock?.sha256),
  );
  // Two variants can resolve one entry at different times, so an entry can have several played hashes.
  const playedBySource = Map.groupBy(playedLocks.flatMap(listResolutions), ([source]) => source);
  return currentLocks
    .flatMap(listResolutions)
    .some(([source, hash]) => playedBySource.get(source)?.every(([, playedHash]) => playedHash !== hash));
}

/** Returns a description of the first ConfigMap or snapshot whose content is no longer the content that was played. */
async function findChangedSource(client: Client, playedLocks: Lock[], specText: string): Promise<string | undefined> {
  const files = new Map(playedLocks.flatMap(listResolvedFiles).map((file) => [`${file.origin} ${file.sha256}`, file]));
  for (const { origin, sha256: playedHash, configMapSha256 } of files.values()) {
    const [, kind, name = '', key = ''] = /^(snapshot|configMap):([^/]+)\/?(.*)$/.exec(origin) ?? [];
    if (kind === 'snapshot') {
      const snapshot = await findSnapshot(client.store, name);
      const isPinnedByUser = specText.toLowerCase().includes(playedHash);
      if (snapshot && snapshot.sha256 !== playedHash && !isPinnedByUser) return `snapshot ${name}`;
    } else if (kind && configMapSha256) {
      const content = readConfigMapValue(await client.getConfigMap(name), key);
      if (content && sha256(content) !== configMapSha256) return `the key ${key} of ConfigMap ${name}`;
    }
  }
  return undefined;
}

/** Returns the name of the first scenario whose script is in a ConfigMap that has changed. */
async function findChangedScript(client: Client, { spec, started }: AttemptState): Promise<string | undefined> {
  for (const { name, script } of spec.scenarios) {
    if (typeof script !== 'object' || !script.configMap) continue;
    const content = readConfigMapValue(await client.getConfigMap(script.configMap.name), script.configMap.key);
    // The recorded hash is of the decoded text, which has no byte order mark.
    if (content && sha256(new TextDecoder().decode(content)) !== started?.data.scripts?.[name]) return name;
  }
  return undefined;
}

/** Throws `VerdictOutdated` for an outdated verdict in `resources`, so that callers do not treat it as current. */
export async function assertVerdictsCurrent(client: Client, resources: Resource[]): Promise<void> {
  for (const resource of resources.filter(({ kind }) => kind === 'Playtest')) {
    const outdatedReason = await findOutdatedReason(client, resource as Playtest);
    if (outdatedReason) throw createTerminalError('VerdictOutdated', outdatedReason);
  }
}
