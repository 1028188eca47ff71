import { describe, expect, it, vi } from 'vitest';
import { type SimulatedOutcome, INJECTION_TEXT, createStoredPlaytest } from '../../test/support/stored-playtest.ts';
import { parseBaseline, addBaselineComparison } from './baseline.ts';
import { buildReport } from '../queries/report/build.ts';
import { calibrateJudges, parseLabels } from './calibration.ts';
import { chooseTrial } from './explain.ts';
import { FORMATS } from './formats.ts';
import { renderGithub } from './github.ts';
import { renderJunit } from './junit.ts';
import { buildReportOutline } from '../queries/report/outline.ts';
import { formatTrialDetails } from './text.ts';

const MIXED_OUTCOMES: Record<string, SimulatedOutcome[]> = {
  easy: ['passes', 'retried', 'passes', 'passes'],
  hard: ['driver', 'subject', 'judged', 'passes'],
};

const buildTestReport = async (fixtureOptions: Parameters<typeof createStoredPlaytest>[0]) =>
  buildReport(await createStoredPlaytest(fixtureOptions));

describe('a report', () => {
  it('counts separately the trials that reached the gates, passed the gates and were accepted', async () => {
    const { verdict, variants } = await buildTestReport({ variants: MIXED_OUTCOMES });
    expect(verdict).toBe('Rejected');
    expect(variants).toMatchObject([
      { name: 'easy', verdict: 'Accepted', trials: 4, reachedGates: 4, passedGates: 4, accepted: 4 },
      { name: 'hard', verdict: 'Rejected', trials: 4, reachedGates: 3, passedGates: 2, accepted: 1 },
    ]);
  });

  it('sums the cost by phase and by class, with a retried play charged to the infrastructure', async () => {
    expect((await buildTestReport({ variants: MIXED_OUTCOMES })).cost).toMatchObject({
      total: { jobs: 15, tokens: 960, money: 10.5 },
      byPhase: { play: { tokens: 800 }, retried: { tokens: 100 }, judging: { tokens: 60 } },
      byClass: {
        passed: { tokens: 550 },
        subject: { tokens: 210 },
        driver: { tokens: 100 },
        infrastructure: { tokens: 100 },
      },
    });
  });

  it('traces the verdict to the deciding step, its command and reply, and the console of the play', async () => {
    const report = await buildTestReport({ variants: MIXED_OUTCOMES, text: 'Test failed' });
    const trial = chooseTrial(report);
    expect(trial).toMatchObject({ variant: 'hard', trial: 2 });
    expect(trial?.decision).toMatchObject({
      event: { id: report.outcome.deciding, type: 'step', tick: 2, failed: true },
      causes: [
        { type: 'command', text: 'execute if entity bot' },
        { type: 'reply', text: 'Test failed' },
      ],
      console: [{ text: 'Test failed' }],
    });
    expect(trial?.decision?.ledUp.at(-1)?.text).toContain('bot at 0 64 2');
  });

  it('explains the selected trial, and lists the available trials if none matches', async () => {
    const report = await buildTestReport({ variants: MIXED_OUTCOMES });
    expect(chooseTrial(report, { trial: 1 })).toMatchObject({ variant: 'hard', verdict: 'Inconclusive' });
    expect(chooseTrial(report, { variant: 'easy', trial: 2 })?.plays.map((play) => play.superseded)).toEqual([
      true,
      false,
    ]);
    expect(() => chooseTrial(report, { trial: 5 })).toThrow('easy, hard, with trials 1 to 4');
  });

  it('truncates a long timeline, and retains the events that a judge cited', async () => {
    const [trial] = (await buildTestReport({ variants: { only: ['judged'] }, steps: 200 })).trials;
    const timeline = trial!.plays[0]!.timeline!;
    expect(timeline.length).toBeLessThan(60);
    expect(timeline.reduce((sum, { skipped = 0 }) => sum + 1 + skipped, 0)).toBe(402);
    expect(trial!.hearings[0]!.cited).toMatchObject([{ tick: 100 }]);
    expect(timeline.map(({ id }) => id)).toContain(trial!.decision!.event.id);
  });

  it('reads the store once for each play, and for JUnit only for failed trials', async () => {
    const attemptState = await createStoredPlaytest({ variants: { only: Array<SimulatedOutcome>(40).fill('passes') } });
    const read = vi.spyOn(attemptState.store, 'read');
    await buildReport(attemptState, FORMATS.junit);
    expect(read).toHaveBeenCalledTimes(0);
    await buildReport(attemptState);
    expect(read).toHaveBeenCalledTimes(40);
  });

  it('renders identical plays once, and prioritizes a rare failure over further passes', async () => {
    const variants = { only: ['passes', 'passes', 'passes', 'subject'] as SimulatedOutcome[] };
    const identicalReport = await buildReport(await createStoredPlaytest({ variants }), { frames: 2 });
    expect(identicalReport.pictures).toHaveLength(3);
    expect(identicalReport.trials.map(({ plays }) => plays[0]!.frames?.length)).toEqual([3, 3, 3, 3]);
    const distinctReport = await buildReport(await createStoredPlaytest({ variants, varyPaths: true }), { frames: 2 });
    expect(distinctReport.trials.map(({ plays }) => plays[0]!.framesLeftOut)).toEqual([
      undefined,
      true,
      true,
      undefined,
    ]);
  });
});

describe('JUnit', () => {
  it.each<[SimulatedOutcome[], number, string]>([
    [['passes', 'subject', 'driver'], 1, 'tests="6" failures="1" errors="1" skipped="2"'],
    [['passes', 'subject'], 0.5, 'tests="4" failures="0" errors="0" skipped="2"'],
    [['passes', 'judged'], 1, 'tests="4" failures="1" errors="0" skipped="0"'],
    [['passes', 'unplayed'], 0.5, 'tests="4" failures="0" errors="1" skipped="1"'],
  ])('counts %j at a rate of %d', async (only, passRate, totals) => {
    expect(renderJunit(await buildTestReport({ variants: { only }, passRate }))).toContain(
      `<testsuites name="arena" ${totals}`,
    );
  });
});

describe('untrusted game output', () => {
  const buildHostileReport = () => buildTestReport({ variants: { only: ['subject', 'judged'] }, text: INJECTION_TEXT });

  it('cannot start a line of an explanation or inject a control character', async () => {
    const text = (await buildHostileReport()).trials.map(formatTrialDetails).join('\n');
    expect(text).toContain('│ ::error::x\\x1b[2J\\x00');
    expect(text).not.toMatch(/^\s*(::|#|`)|[^\P{Cc}\n]/mu);
  });

  it('cannot escape its code block in a GitHub summary', async () => {
    const summary = renderGithub(await buildHostileReport());
    const unfencedText = summary.replaceAll(/^(`{3,})text\n.*?^\1`*$/gms, '');
    expect(summary).toContain('@someone');
    expect(unfencedText).toContain('| only | Rejected | 2 of 2 | 1 of 2 | 0 of 2 |');
    expect(unfencedText).not.toMatch(/someone|planted|```/);
  });
});

describe('a baseline', () => {
  const buildBaseline = async () =>
    parseBaseline(
      FORMATS.json.render(await buildTestReport({ variants: { hard: ['passes', 'passes'] } })),
      'main.json',
    );

  it('reports the change in rates, even if the trial counts differ', async () => {
    const report = addBaselineComparison(await buildTestReport({ variants: MIXED_OUTCOMES }), await buildBaseline());
    expect(report.variants.map(({ comparison }) => comparison)).toEqual([
      { status: 'void', why: 'the baseline has no such variant' },
      {
        status: 'compared',
        passed: 2,
        trials: 2,
        change: { reachedGates: -0.25, passedGates: -0.5, accepted: -0.75, passed: -0.75 },
      },
    ]);
    expect(renderGithub(report)).toContain('| -75 points, from 2 of 2 |');
  });

  it('is void once a scenario has changed', async () => {
    const report = addBaselineComparison(
      await buildTestReport({ variants: { hard: ['subject'] }, steps: 4 }),
      await buildBaseline(),
    );
    expect(renderGithub(report)).toMatch(/\| void: .* has changed \|/);
    expect(renderGithub(report)).not.toContain('points');
  });

  it.each(['', '{}', '<html>'])('rejects %j', (text) => {
    expect(() => parseBaseline(text, 'main.json')).toThrow('main.json is not a report');
  });
});

describe('calibration', () => {
  const calibrateWithLabels = async (labels: string) =>
    calibrateJudges(
      buildReportOutline(await createStoredPlaytest({ variants: MIXED_OUTCOMES })),
      parseLabels(labels, 'labels.yaml'),
    );

  it('counts only the trials that a judge evaluated', async () => {
    const labels = [
      { variant: 'easy', trial: 1, label: 'pass' },
      { variant: 'easy', trial: 2, label: 'fail' },
      { variant: 'hard', trial: 2, label: 'fail' },
      { variant: 'hard', trial: 3, label: 'pass' },
    ];
    expect(await calibrateWithLabels(JSON.stringify(labels))).toMatchObject([
      {
        judge: 'critic',
        agreement: { count: 1, of: 3 },
        falsePasses: { ids: ['easy:2'], of: 1 },
        falseFails: { ids: ['hard:3'], of: 2 },
        unheard: ['hard:2'],
      },
    ]);
  });

  it.each([
    ['[{ trial: 1, label: pass }]', 'needs a variant'],
    ['[{ variant: easy, trial: 9, label: pass }]', 'no trial 9'],
    ['[{ variant: easy, trial: 1, label: pass }, { variant: easy, trial: 1, label: fail }]', 'twice'],
    ['[{ variant: easy, trial: 1, label: good }]', '0.label'],
    ['[{', 'labels.yaml: '],
    ['', 'Write a list'],
  ])('rejects %j', async (labels, message) => {
    await expect(calibrateWithLabels(labels)).rejects.toThrow(message);
  });
});
