import { expect, it } from 'vitest';
import { ANNOTATIONS, type Lab } from '../../../crd/resource.ts';
import {
  buildRunEnd,
  EPOCH,
  type LabChanges,
  buildNewLab,
  PORTS,
  buildRunStatus,
  getTimeAfterEpoch,
  READY_LIFECYCLE,
  buildStartedLab,
  WORLD_ID,
} from '../../../test/support/resources.ts';
import { decideLabAction, mayHaveMissedSignal, STOP_DEADLINE_MS } from './decide.ts';
import type { RunStatus } from './run-status.ts';

const formatDecision = (lab: Lab, run?: RunStatus, { verified = true, now = getTimeAfterEpoch(1) } = {}) =>
  Object.values(decideLabAction({ lab, run, verified, now })).join(' ');

const serving = buildRunStatus('running', READY_LIFECYCLE);
const edited = { spec: { memory: '3G' } };
const deleted = { metadata: { deletionTimestamp: EPOCH } };
const stopping = { latest: { stopping: { reason: 'Rollout', since: EPOCH } } };
const crashed = { latest: buildRunEnd('Crashed', { failed: true, final: true }) };
const lost = { ...crashed, status: { world: { id: WORLD_ID, lostInRun: 1 } } };
const notRunning = { running: false };

it.each<[string, Lab, string]>([
  ['that is new', buildNewLab(), 'begin'],
  ['with running: false', buildNewLab({ spec: notRunning }), 'reservePorts'],
  ['with running: false and assigned ports', buildNewLab({ spec: notRunning, status: { ports: PORTS } }), 'none'],
  [
    'with running: false and a changed fixed port',
    buildNewLab({ spec: { ...notRunning, ports: { rcon: 2000 } }, status: { ports: PORTS } }),
    'reservePorts',
  ],
  ['that is deleted', buildNewLab(deleted), 'destroy'],
  ['that was evicted', buildStartedLab({ latest: buildRunEnd('Evicted') }), 'begin'],
  ['that crashed', buildStartedLab(crashed), 'none'],
  ['that crashed and was edited', buildStartedLab({ ...crashed, ...edited }), 'begin'],
  ['that lost its world and was edited', buildStartedLab({ ...lost, ...edited }), 'none'],
  ['that lost its world and has a new `restart` value', buildStartedLab({ ...lost, spec: { restart: 1 } }), 'begin'],
  [
    'that lost its world and has a new `world`',
    buildStartedLab({ ...lost, spec: { world: { preset: 'flat' } } }),
    'begin',
  ],
])('between runs, a lab %s', (_, lab, action) => {
  expect(formatDecision(lab)).toBe(action);
});

it.each<[string, LabChanges, string]>([
  ['keeps running', {}, 'none'],
  ['keeps running if `memory` changes to an equal value', { spec: { memory: '2048M' } }, 'none'],
  ['is replaced after an edit', edited, 'stop Rollout'],
  ['is not replaced with rollout: Manual', { spec: { ...edited.spec, rollout: 'Manual' } }, 'none'],
  [
    'is not replaced while a playtest holds it',
    { ...edited, metadata: { annotations: { [ANNOTATIONS.heldBy]: 'p' } } },
    'none',
  ],
  ['stops with running: false', { spec: notRunning }, 'stop Stopped'],
  ['stops before it is deleted', { ...deleted, spec: notRunning }, 'stop Deleted'],
  ['continues to stop if the edit is reverted', stopping, 'stop Rollout'],
])('a running server %s', (_, changes, action) => {
  expect(formatDecision(buildStartedLab(changes), serving)).toBe(action);
});

it('neither starts nor replaces a server for a spec that is not verified', () => {
  expect(formatDecision(buildNewLab(), undefined, { verified: false })).toBe('none');
  expect(formatDecision(buildStartedLab(edited), serving, { verified: false })).toBe('none');
});

const crash = { data: { failure: { reason: 'Crashed', message: '' } } };

it.each<[string, RunStatus, string]>([
  ['not yet created', buildRunStatus('absent'), 'launch'],
  ['partially created', buildRunStatus('partial'), 'launch'],
  ['absent after it recorded events', buildRunStatus('absent', { started: {} }), 'conclude'],
  ['without its sidecar', buildRunStatus('unaudited', READY_LIFECYCLE), 'stop AuditLost'],
  ['sealed after a clean exit', buildRunStatus('running', { ...READY_LIFECYCLE, exited: {}, sealed: {} }), 'conclude'],
  [
    'sealed after a crash that the runtime has not reported',
    buildRunStatus('running', { exited: crash, sealed: {} }),
    'none',
  ],
  ['ended', buildRunStatus('ended'), 'conclude'],
])('a run that is %s', (_, run, action) => {
  expect(formatDecision(buildStartedLab(), run)).toBe(action);
});

it('concludes a run after the stop deadline, and does not launch a run with a stop request', () => {
  const decideAfter = (ms: number) =>
    formatDecision(buildStartedLab(stopping), serving, { now: getTimeAfterEpoch(0) + ms });
  expect([decideAfter(STOP_DEADLINE_MS), decideAfter(STOP_DEADLINE_MS + 1)]).toEqual(['stop Rollout', 'conclude']);
  expect(formatDecision(buildStartedLab(stopping), buildRunStatus('partial'))).toBe('conclude');
});

it('gives no grace period to a deleted lab whose server never launched', () => {
  const lab = buildStartedLab({ ...deleted, latest: { stopping: { reason: 'Deleted', since: EPOCH } } });
  expect(formatDecision(lab, buildRunStatus('running', { started: {} }))).toBe('conclude');
  expect(formatDecision(lab, serving)).toBe('stop Deleted');
});

it('detects a terminating Pod whose sidecar has not begun to stop', () => {
  const buildTerminatingRun = (events = {}) => buildRunStatus('running', events, { isTerminating: true });
  const runs = [buildTerminatingRun(), buildTerminatingRun({ stopping: {} }), serving];
  expect(runs.map(mayHaveMissedSignal)).toEqual([true, false, false]);
});

it('does not start a new `world` after its rollout lost the previous one, until `restart` changes', () => {
  const latest = { ...stopping.latest, ...buildRunEnd('WorldLost', { failed: true, final: true }) };
  const lab = buildStartedLab({ ...lost, latest });
  const decideWithSpec = (spec: object) =>
    formatDecision({ ...lab, spec: { ...lab.spec, world: { seed: 7 }, ...spec } });
  expect([decideWithSpec({}), decideWithSpec({ restart: 1 })]).toEqual(['none', 'begin']);
});
