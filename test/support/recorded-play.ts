import { type EvidenceEvent, formatEventId } from '../../controller/events/event.ts';
import type { EventData, EventType } from '../../controller/events/event-types.ts';
import { type JudgeInputOptions, buildJudgeInput } from '../../controller/evaluation/judging/judge-input.ts';
import type { Step } from '../../crd/steps.ts';

export type EventTuple = { [T in EventType]: [type: T, data: EventData[T]] }[EventType];

export const buildEventStream = (stream: string, drafts: EventTuple[]) =>
  drafts.map(([type, data], index) => {
    const seq = index + 1;
    return {
      id: formatEventId(stream, seq),
      stream,
      seq,
      time: '',
      hash: '',
      actor: 'harness',
      type,
      data,
    } as EvidenceEvent;
  });

export const buildObservationEvent = (tick: number, overrides: Partial<EventData['observation']> = {}): EventTuple => [
  'observation',
  { tick, started: true, players: { bot: [0.5, 64, 0.5] }, watched: [], chat: [], ...overrides },
];

export const buildStepEvent = (step: Step, overrides: Partial<EventData['step']> = {}): EventTuple => [
  'step',
  { phase: 'play', index: 0, step, result: 'done', observed: 'Done.', ...overrides },
];

/** Builds the judge input for a play that is won in events `play#1` to `play#3`, with the criteria `fun` and `fair`. */
export const buildSmallJudgeInput = (chat: string[] = [], overrides: Partial<JudgeInputOptions> = {}) =>
  buildJudgeInput({
    genre: 'game',
    brief: 'Press the button.',
    criteria: ['fun', 'fair'].map((name) => ({ name, question: `Is it ${name}?` })),
    plays: [
      {
        scenario: 'wins',
        ending: 'win',
        harness: buildEventStream('play', [
          buildObservationEvent(0),
          buildStepEvent({ do: 'use' }),
          buildObservationEvent(1, { ending: 'win', chat }),
        ]),
        lab: [],
      },
    ],
    ...overrides,
  });
