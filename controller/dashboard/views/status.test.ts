import { expect, it } from 'vitest';
import type { Lab, Playtest } from '../../../crd/resource.ts';
import { computeLabStatus } from '../../reconcilers/lab/status.ts';
import { computePlaytestRevision } from '../../reconcilers/playtest/revision.ts';
import { createTransientError, type Failure } from '../../util/failure.ts';
import { describeStatus } from './status.ts';

it("keeps a verdict's cause after a rejected rejudge", () => {
  const playtest = { kind: 'Playtest', metadata: {}, spec: {} } as Playtest;
  const conditions = [
    { type: 'Ready', status: 'False', message: 'walks: The bot did not arrive.' },
    { type: 'Verified', status: 'False', message: 'Cannot rejudge: `judges` is empty.' },
  ];
  playtest.status = { revision: computePlaytestRevision(playtest), verdict: 'Rejected', conditions } as never;
  expect(describeStatus(playtest)).toEqual({
    kind: 'fail',
    label: 'Rejected',
    message: 'walks: The bot did not arrive.\nCannot rejudge: `judges` is empty.',
  });
});

it('shows why a ready lab does not run its changed spec', () => {
  const lab = { kind: 'Lab', metadata: { name: 'smoke', uid: 'uid', generation: 2 }, spec: {} } as Lab;
  const describeLab = (verificationFailure?: Failure) => {
    const status = computeLabStatus(lab, { run: { ready: {} } as never, verificationFailure, usesLoopback: true });
    return describeStatus({ ...lab, status });
  };
  expect(describeLab()).toEqual({ kind: 'pass', label: 'Ready' });
  expect(describeLab(createTransientError('DownloadFailed', 'HTTP 503'))).toEqual({
    kind: 'active',
    label: 'DownloadFailed',
    message: 'HTTP 503',
  });
});
