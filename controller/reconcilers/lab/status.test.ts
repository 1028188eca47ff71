import { expect, it } from 'vitest';
import { ANNOTATIONS, type Lab } from '../../../crd/resource.ts';
import {
  buildRunEnd,
  EPOCH,
  buildNewLab,
  buildRunStatus,
  READY_LIFECYCLE,
  buildStartedLab,
} from '../../../test/support/resources.ts';
import { createTerminalError, createTransientError, createWaitingError } from '../../util/failure.ts';
import { findCondition } from '../../resources/conditions.ts';
import { type StatusInput, computeLabStatus } from './status.ts';

const withComputedStatus = (lab: Lab, input: Partial<StatusInput> = {}): Lab => ({
  ...lab,
  status: computeLabStatus(lab, { usesLoopback: false, ...input }),
});

/** Formats the phase, the `Ready` reason, and the conditions whose status is `True`. */
function formatStatus(lab: Lab, input?: Partial<StatusInput>) {
  const after = withComputedStatus(lab, input);
  const trueConditions = after.status!.conditions!.filter(({ status }) => status === 'True').map(({ type }) => type);
  return `${after.status!.phase} (${findCondition(after, 'Ready')!.reason}): ${trueConditions.join(' ')}`;
}

const run = buildRunStatus('running', { ...READY_LIFECYCLE, started: { data: { address: 'pod', plan: '', pid: 1 } } });
const mismatch = createTerminalError('HashMismatch', '');
const crashed = buildRunEnd('Crashed', { failed: true, final: true });

it.each<[string, Lab, Partial<StatusInput>?]>([
  ['Pending (Pending): Verified Reconciling', buildNewLab()],
  ['Pending (BlobMissing): Reconciling', buildNewLab(), { verificationFailure: createWaitingError('BlobMissing', '') }],
  ['Failed (HashMismatch): Stalled', buildNewLab(), { verificationFailure: mismatch }],
  [
    'Starting (Starting): Verified Reconciling',
    buildStartedLab(),
    { run: buildRunStatus('running', { launched: {} }) },
  ],
  [
    'Starting (Unschedulable): Verified Reconciling',
    buildStartedLab(),
    { run: buildRunStatus('running', {}, { failure: { reason: 'Unschedulable', message: '' } }) },
  ],
  ['Ready (Ready): Verified Ready', buildStartedLab(), { run }],
  [
    'Stopping (AuditLost): Verified Reconciling',
    buildStartedLab({ latest: { stopping: { reason: 'AuditLost', since: EPOCH } } }),
    { run },
  ],
  [
    'Stopping (Stopping): Verified Reconciling',
    buildStartedLab(),
    { run: buildRunStatus('running', { ...READY_LIFECYCLE, exited: {} }) },
  ],
  ['Pending (Evicted): Verified Reconciling', buildStartedLab({ latest: buildRunEnd('Evicted') })],
  ['Failed (Crashed): Verified Stalled', buildStartedLab({ latest: crashed })],
  ['Stopped (Crashed): Verified', buildStartedLab({ latest: crashed, spec: { running: false } })],
  ['Stopped (Expired): Verified', buildStartedLab({ latest: buildRunEnd('Expired', { final: true }) })],
  ['Stopped (Stopped): Verified', buildNewLab({ spec: { running: false } })],
  ['Stopped (Deleted): Verified Reconciling', buildNewLab({ metadata: { deletionTimestamp: EPOCH } })],
])('is %s', (expected, lab, input) => {
  expect(formatStatus(lab, input)).toBe(expected);
});

it.each<[string, Record<string, string>, Partial<StatusInput>]>([
  ['Ready Stalled', {}, { run, verificationFailure: mismatch }],
  ['Verified Ready Reconciling', { [ANNOTATIONS.heldBy]: 'p' }, { run }],
])('keeps an old server Ready only for the old generation: %s', (trueConditions, annotations, input) => {
  const edited = buildStartedLab({ spec: { memory: '3G' }, metadata: { generation: 2, annotations } });
  const after = withComputedStatus(edited, input);
  expect(formatStatus(edited, input)).toBe(`Ready (Ready): ${trueConditions}`);
  expect([after.status?.observedGeneration, findCondition(after, 'Ready')?.observedGeneration]).toEqual([2, 1]);
});

it('sets Verified to Unknown for a transient error', () => {
  const after = withComputedStatus(buildNewLab(), { verificationFailure: createTransientError('DownloadFailed', '') });
  expect(findCondition(after, 'Verified')).toMatchObject({ status: 'Unknown', reason: 'DownloadFailed' });
});

it('sets `address` only while the server is running, and `restartPending` if it is outdated', () => {
  const manual = buildStartedLab({ spec: { memory: '3G', rollout: 'Manual' } });
  const runningLab = withComputedStatus(manual, { run });
  expect(runningLab.status).toMatchObject({ address: 'pod', restartPending: true });
  expect(withComputedStatus(manual, { run, usesLoopback: true }).status?.address).toBe('127.0.0.1');
  expect(withComputedStatus(runningLab).status).toMatchObject({ address: undefined, restartPending: false });
});
