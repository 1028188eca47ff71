// Builders of stored resources, for the tests of pure decision functions.

import type { LabSpec, LabStatus } from '../../crd/lab.ts';
import { type Draft, createDraft, type Kind, type Lab, type Metadata, type Resource } from '../../crd/resource.ts';
import { computeLabRevision, computeWorldId } from '../../controller/reconcilers/lab/plan.ts';
import type { LifecycleEvents, RunStatus } from '../../controller/reconcilers/lab/run-status.ts';

export const EPOCH = '2026-01-01T00:00:00Z';

export const getTimeAfterEpoch = (seconds: number) => Date.parse(EPOCH) + seconds * 1000;

export const PORTS = { server: 20_001, rcon: 20_002, vantage: 20_003, bridge: 20_004 };

export function buildStoredResource<K extends Kind>(
  kind: K,
  spec: Draft<K>['spec'],
  metadata: Partial<Metadata> = {},
): Resource<K> {
  const { name = 'a' } = metadata;
  const serverMetadata = {
    namespace: 'default',
    uid: `uid-${name}`,
    resourceVersion: '1',
    generation: 1,
    creationTimestamp: EPOCH,
  };
  return { ...createDraft(kind, { name }, spec), metadata: { name, ...serverMetadata, ...metadata } };
}

export interface LabChanges {
  spec?: Partial<LabSpec>;
  metadata?: Partial<Metadata>;
  status?: LabStatus;
  latest?: Partial<LabStatus['latest']>;
}

/** Builds a Lab that is verified and has never run. */
export const buildNewLab = ({ spec, metadata, status }: LabChanges = {}): Lab => ({
  ...buildStoredResource('Lab', { acceptEula: true, ...spec }, metadata),
  status: { lock: { sha256: '', inputs: '', content: 'content' }, ...status },
});

/** Builds a Lab whose first run started with an empty spec, so that `changes.spec` is a later edit. */
export function buildStartedLab(changes: LabChanges = {}): Lab {
  const first = buildNewLab();
  const run = {
    plan: '',
    revision: computeLabRevision(first, 'content'),
    restart: '',
    startedAt: EPOCH,
    world: WORLD_ID,
  };
  return buildNewLab({
    ...changes,
    status: { run: 1, ports: PORTS, latest: { ...run, ...changes.latest }, ...changes.status },
  });
}

export const WORLD_ID = computeWorldId({ acceptEula: true });

export const buildRunEnd = (reason: string, { failed = false, final = false } = {}) => ({
  end: { time: EPOCH, reason, message: `It was ${reason}.`, failed, final },
});

export type PartialLifecycleEvents = { [Name in keyof LifecycleEvents]?: Partial<NonNullable<LifecycleEvents[Name]>> };

export const READY_LIFECYCLE: PartialLifecycleEvents = { started: {}, launched: {}, ready: {} };

/** Builds a `RunStatus`. Each of `lifecycleEvents` needs only the fields that the test reads. */
export const buildRunStatus = (
  state: RunStatus['state'],
  lifecycleEvents: PartialLifecycleEvents = {},
  overrides: Partial<RunStatus> = {},
): RunStatus => ({
  state,
  ...overrides,
  ...Object.fromEntries(Object.entries(lifecycleEvents).map(([name, event]) => [name, { data: {}, ...event }])),
});
