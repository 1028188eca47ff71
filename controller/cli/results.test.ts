import { describe, expect, it } from 'vitest';
import { createDraft, type Playtest } from '../../crd/resource.ts';
import { describeResource } from './describe.ts';
import { assertPassed } from '../queries/playtest-result.ts';
import type { EvidenceEvent } from '../events/event.ts';
import type { GateResult, Outcome } from '../events/event-types.ts';
import { AttemptState } from '../evaluation/attempt-state.ts';
import { formatResultLines, formatTrials, formatWarningLines } from '../evaluation/results-text.ts';
import { aggregateTrialResults } from '../evaluation/verdict.ts';
import type { Store } from '../storage/store.ts';
import { FORMATS } from '../report/formats.ts';
import { buildReportOutline } from '../queries/report/outline.ts';

type PlayResult = { outcome?: Outcome; gates?: GateResult[] };

const buildFailure = (message: string, blame: Outcome['blame'] = 'subject'): PlayResult => ({
  outcome: { blame, reason: 'ExpectationFailed', message },
});

const buildGate = (gate: string, status: GateResult['status'], observed: string, ...warnings: string[]) => ({
  gate,
  status,
  observed,
  evidence: [],
  warnings: warnings.map((message) => ({ message })),
});

/** `getResult` returns `undefined` for a play that has not started. */
function buildReport(
  spec: { trials: number; passRate?: number; genre?: string },
  getResult: (scenario: string, trial: number) => PlayResult | undefined,
) {
  const events: EvidenceEvent[] = [];
  const addEvent = (type: string, data: object) =>
    events.push({ type, data, id: `s#${events.length}`, time: new Date(0).toISOString() } as EvidenceEvent);
  const attemptId = { playtest: { namespace: 'default', name: 'suite', uid: 'uid' }, attempt: 1 };
  const readAttemptState = () => AttemptState.fromEvents({} as Store, attemptId, events);
  const scenarios = ['first', 'second', 'third'].map((name) => ({ name, steps: [{ step: 1 }] }));
  addEvent('attempt.started', { spec: { genre: 'test', scenarios, ...spec }, variants: [{ name: 'default' }] });
  for (const { id } of readAttemptState().trials.flatMap(({ plays }) => plays)) {
    const result = getResult(id.scenario, id.trial);
    if (!result) continue;
    addEvent('play.started', { ...id, lab: {} });
    addEvent('play.finished', { ...id, gates: [], outcome: { reason: 'Passed', message: 'Green.' }, ...result });
  }
  const { decision, variants } = aggregateTrialResults(readAttemptState());
  if (decision) addEvent('attempt.finished', { ...decision, variants });
  return buildReportOutline(readAttemptState());
}

function buildPlaytest({ verdict, variants, outcome, results, warnings }: ReturnType<typeof buildReport>) {
  const status = { verdict, variants, conditions: [{ type: 'Ready', status: 'False', ...outcome }] };
  return {
    ...(createDraft('Playtest', { name: 'suite' }, {} as never) as Playtest),
    status,
    results,
    warnings,
  } as never;
}

function getAssertionMessage(report: ReturnType<typeof buildReport>) {
  try {
    return assertPassed(buildPlaytest(report));
  } catch (error) {
    return (error as Error).message;
  }
}

const RENDERERS = Object.entries({
  apply: (report: ReturnType<typeof buildReport>) => describeResource(buildPlaytest(report)),
  assertPassed: getAssertionMessage,
  ...Object.fromEntries(Object.entries(FORMATS).map(([name, { render }]) => [name, render])),
});

describe('results for each scenario', () => {
  it.each(RENDERERS)('%s shows every failure, every failed gate and every warning', (_name, render) => {
    const gates = [buildGate('loaded', 'fail', 'The pack is absent.'), buildGate('wins', 'pass', '', 'A library tag.')];
    const results = { first: buildFailure('No chest.'), second: buildFailure('Bad step.', 'driver') };
    const text = render(
      buildReport({ trials: 1 }, (name) => ({ ...buildFailure('No coin.'), ...results[name], gates })),
    );
    for (const expected of ['first', 'second', 'third', 'No chest.', 'Bad step.', 'No coin.', 'ExpectationFailed'])
      expect(text).toContain(expected);
    expect(text).toContain('The pack is absent.');
    expect(text).toContain('A library tag.');
  });

  it('groups 500 trials into a few lines, and keeps a rare failure', () => {
    const { results, warnings } = buildReport({ trials: 500 }, (scenario, trial) => {
      if (scenario === 'first') return { gates: [buildGate('loaded', 'pass', '', 'Unknown tag.', 'Unknown tag.')] };
      if (scenario === 'second') return trial === 7 ? {} : buildFailure(`Got ${trial % 2}.`);
      return trial === 499 ? buildFailure('No entity.') : buildFailure(`At x=${trial / 8 - 9}.`);
    });
    expect([...formatResultLines(results), ...formatWarningLines(warnings)]).toEqual([
      '✓ first: 500 of 500 passed',
      '✗ second: 1 of 500 passed',
      '    trials 1, 3, 5, 9, 11, 13, 15, 17 and 241 more: Rejected (subject, ExpectationFailed)',
      '    │ Got 1.',
      '    trials 2, 4, 6, 8, 10, 12, 14, 16 and 242 more: Rejected (subject, ExpectationFailed)',
      '    │ Got 0.',
      '✗ third: 0 of 500 passed',
      '    trials 1-498, 500: Rejected (subject, ExpectationFailed), first of 499 messages that differ only in numbers',
      '    │ At x=-8.875.',
      '    trial 499: Rejected (subject, ExpectationFailed)',
      '    │ No entity.',
      '! Warning (gate loaded, scenario first, 500 plays)',
      '    │ Unknown tag.',
    ]);
  });

  it('counts the failure groups that exceed the limit, and lists them all in HTML', () => {
    const report = buildReport({ trials: 12 }, (name, trial) =>
      name === 'first' ? buildFailure(`Error ${'x'.repeat(trial)}.`) : {},
    );
    expect(formatResultLines(report.results)).toContain('    2 more failures are in the HTML and JSON reports.');
    expect(FORMATS.html.render(report).match(/class="finding fail"/g)).toHaveLength(12);
  });

  it('includes a scenario that labfleet adds', () => {
    const { results } = buildReport({ trials: 1, genre: 'game' }, () => ({}));
    expect(results.map(({ name }) => name)).toEqual(['first', 'second', 'third', 'idle-control']);
  });

  it('does not throw from assertPassed for a pass with failures that passRate allows', () => {
    const report = buildReport({ trials: 2, passRate: 0.5 }, (_name, trial) =>
      trial === 1 ? buildFailure('No.') : {},
    );
    expect(getAssertionMessage(report)).toBeUndefined();
    expect(FORMATS.junit.render(report)).toContain('tests="6" failures="0" errors="0" skipped="3"');
  });

  it('reports a scenario that has not started as a JUnit error', () => {
    const report = buildReport({ trials: 1 }, (name) => (name === 'first' ? {} : undefined));
    expect(FORMATS.junit.render(report)).toContain('tests="3" failures="0" errors="2" skipped="0"');
    expect(getAssertionMessage(report)).toContain('Unfinished');
  });

  it.each([
    [[4], 'trial 4'],
    [[1, 2, 3, 5, 8, 9], 'trials 1-3, 5, 8-9'],
  ])('formats the trials %j', (trials, expected) => {
    expect(formatTrials(trials)).toBe(expected);
  });
});
