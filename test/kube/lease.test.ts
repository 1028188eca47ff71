import { setTimeout as sleep } from 'node:timers/promises';
import { beforeEach, expect, onTestFinished, test } from 'vitest';
import type { ObjectKey } from '../../controller/kube/resource.ts';
import { acquireLease, type LeaseOptions } from '../../controller/kube/lease.ts';
import { log, generateUniqueName, useNamespace } from './cluster.ts';
import { startFaultProxy, leaveUnanswered, respondWithStatus } from './fault-proxy.ts';

const { admin, namespace } = useNamespace();

const LEASES = { apiVersion: 'coordination.k8s.io/v1', kind: 'Lease', plural: 'leases' };
const SHORT_TIMING = { durationSeconds: 3, renewMs: 200, retryMs: 50 };
/** The duration exceeds every test's timeout, so a candidate that acquires this lease did not wait for its expiry. */
const LONG_TIMING = { ...SHORT_TIMING, durationSeconds: 3600 };

let key: ObjectKey;
let transitions: string[];
beforeEach(() => {
  key = { namespace, name: generateUniqueName('lease') };
  transitions = [];
});

async function runCandidate(identity: string, options: Partial<LeaseOptions> = {}, client = admin) {
  const abortController = new AbortController();
  onTestFinished(() => abortController.abort());
  const lease = await acquireLease(client, {
    key,
    identity,
    log,
    signal: abortController.signal,
    timing: SHORT_TIMING,
    ...options,
  });
  abortController.signal.addEventListener('abort', () => void lease.release());
  transitions.push(`${identity} leads`);
  void lease.lost.then(() => abortController.signal.aborted || transitions.push(`${identity} lost`));
  return lease;
}

test('one of five concurrent candidates is the leader while it renews', async () => {
  void Promise.allSettled(['a', 'b', 'c', 'd', 'e'].map((identity) => runCandidate(identity)));
  await sleep(SHORT_TIMING.durationSeconds * 1500);
  expect(transitions).toEqual([expect.stringMatching(/^. leads$/)]);
});

test('a released lease is acquired immediately', async () => {
  const first = await runCandidate('a', { timing: LONG_TIMING });
  const second = runCandidate('b', { timing: LONG_TIMING });
  await first.release();
  await second;
  expect(transitions).toEqual(['a leads', 'b leads']);
});

test('a restarted holder reacquires its lease immediately', async () => {
  const held = { metadata: key, spec: { holderIdentity: 'a', leaseDurationSeconds: 3600 } };
  await admin.create(LEASES, held);
  await runCandidate('a');
  expect(transitions).toEqual(['a leads']);
});

test('a disconnected holder detects the loss before another candidate acquires the lease', async () => {
  const { client, faults } = await startFaultProxy();
  await runCandidate('a', {}, client);
  for (const queue of [faults.read, faults.write]) queue.push(...Array.from({ length: 100 }, () => leaveUnanswered));
  await runCandidate('b');
  expect(transitions).toEqual(['a leads', 'a lost', 'b leads']);
});

test('the lease is kept after one failed renewal and one that hangs', async () => {
  const { client, faults } = await startFaultProxy();
  const timing = { ...SHORT_TIMING, durationSeconds: 6 };
  await runCandidate('a', { timing }, client);
  faults.write.push(respondWithStatus(500), leaveUnanswered);
  await sleep(timing.durationSeconds * 800);
  expect(faults.write).toEqual([]);
  expect(transitions).toEqual(['a leads']);
});

test('a holder that finds another holderIdentity reports the loss, and does not modify the lease', async () => {
  const lease = await runCandidate('a', { timing: LONG_TIMING });
  await admin.mergePatch(LEASES, key, { spec: { holderIdentity: 'b' } });
  await lease.lost;
  await lease.release();
  expect(await admin.get(LEASES, key)).toMatchObject({ spec: { holderIdentity: 'b' } });
});

test('the signal aborts the wait for the lease', async () => {
  await runCandidate('a', { timing: LONG_TIMING });
  await expect(runCandidate('b', { signal: AbortSignal.timeout(200) })).rejects.toThrow(/abort/);
});
