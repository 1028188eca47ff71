import { expect, it, vi } from 'vitest';
import { appendStoredLog, STORED_RUN } from '../../test/support/stored-log.ts';
import { createStoredPlaytest } from '../../test/support/stored-playtest.ts';
import { formatEventId } from '../events/event.ts';
import { formatSidecarStreamName } from '../events/streams.ts';
import { loadTrialDetails } from './trial.ts';

it('does not read the whole console for each failed GameTest', async () => {
  const testCount = 300;
  const lineCount = 6000;
  const attemptState = await createStoredPlaytest({ variants: { only: ['unplayed'] } });
  const { store } = attemptState;
  await appendStoredLog(store, lineCount);
  const stream = formatSidecarStreamName(STORED_RUN, STORED_RUN.run);
  const tests = Array.from({ length: testCount }, (_, index) => ({
    id: `bank:test_${index}`,
    status: 'failed' as const,
    seconds: 0,
    event: formatEventId(stream, lineCount - index),
  }));
  const id = { variant: 'only', trial: 1, scenario: 'walks', retry: 0 };
  const outcome = { blame: 'subject', reason: 'TestsFailed', message: '', deciding: tests[0]!.event } as const;
  await attemptState.recordEvent({ type: 'play.started', data: { ...id, lab: STORED_RUN, after: 0, gametest: true } });
  await attemptState.recordEvent({
    type: 'play.finished',
    data: { ...id, until: lineCount, gates: [], outcome, tests },
  });

  const read = vi.spyOn(store, 'read');
  const { otherDecisions } = await loadTrialDetails(attemptState, id);
  expect(otherDecisions).toHaveLength(testCount - 1);
  const lineNumbers = otherDecisions![99]!.console.map(({ text }) => Number(/(\d+)\.$/.exec(text)![1]));
  expect(lineNumbers).toEqual(Array.from({ length: 16 }, (_, index) => lineCount - 107 + index));
  expect(read.mock.settledResults.flatMap(({ value }) => value).length).toBeLessThan(2 * lineCount);
});
