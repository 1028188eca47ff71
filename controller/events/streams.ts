import type { Identity } from '../../crd/resource.ts';

// A stream has one writer and is named KIND/NAME/UID/NUMBER/WRITER. NUMBER is a lab's run or a playtest's attempt. UID
// separates the streams of resources that reuse a name.

export type StreamSubject = 'lab' | 'playtest';

export interface StreamName {
  subject: StreamSubject;
  name: string;
  uid: string;
  number: number;
  writer: string;
}

/** Returns the common prefix of the stream names of one run or one attempt. */
export const formatStreamContext = (
  subject: StreamSubject,
  { name, uid }: Omit<Identity, 'namespace'>,
  number: number,
): string => `${subject}/${name}/${uid}/${number}`;

export const formatSidecarStreamName = (lab: Omit<Identity, 'namespace'>, run: number): string =>
  `${formatStreamContext('lab', lab, run)}/sidecar`;

export const formatControllerStreamName = (context: string): string => `${context}/controller`;

/** Users write rewards, so reward streams have a separate prefix from the streams of the rewarded attempt. */
export const REWARD_PREFIX = 'reward/';

export const formatRewardStreamName = (context: string): string => REWARD_PREFIX + context;

export function parseStreamName(stream: string): StreamName {
  const [subject, name = '', uid = '', number, writer = ''] = stream.split('/');
  return { subject: subject as StreamSubject, name, uid, number: Number(number), writer };
}
