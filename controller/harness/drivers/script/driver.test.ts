import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { build } from 'esbuild';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import type { Step } from '../../../../crd/steps.ts';
import type { GameSession, StepResult } from '../../../environment/game-session.ts';
import { playScript } from './driver.ts';

const directory = await mkdtemp(join(tmpdir(), 'labfleet é+, '));
const program = join(directory, 'script.mjs');

beforeAll(async () => {
  const entryPoints = [join(import.meta.dirname, 'child.ts')];
  await build({ entryPoints, outfile: program, bundle: true, minify: true, platform: 'node', format: 'esm' });
});
afterAll(() => rm(directory, { recursive: true }));

interface PlayOptions {
  getStepResult?: (step: Step) => Partial<StepResult> | undefined;
  seed?: number;
  signal?: AbortSignal;
}

/** Runs `source` against a fake session whose `ending` becomes `win` at tick 50. */
async function playSource(
  source: string,
  { getStepResult, seed = 1, signal = new AbortController().signal }: PlayOptions = {},
) {
  const steps: Step[] = [];
  const state: GameSession['state'] = { tick: 0, started: true, players: {}, watched: [], chat: [] };
  const session: GameSession = {
    genre: 'test',
    players: ['bot'],
    state,
    performStep: async (step) => {
      steps.push(step);
      state.tick += step.step ?? 0;
      if (state.tick >= 50) state.ending = 'win';
      return { result: 'done', observed: '', ...getStepResult?.(step) };
    },
    checkCondition: async (condition) => ({ result: 'done', observed: '', value: condition.startsWith('if') }),
  };
  const logs: { message: string; line?: number }[] = [];
  const script = { source, seed, recordLog: (data: (typeof logs)[number]) => logs.push(data) };
  return { ...(await playScript(session, { signal }, script, program)), steps, logs };
}

const playBody = (body: string, options?: PlayOptions) =>
  playSource(
    `import { scenario } from 'labfleet/scenario';\nexport default scenario(async (game) => {\n${body}\n});`,
    options,
  );

const failAssertions = (step: Step) =>
  step.assert || step.until ? ({ result: 'unmet', observed: 'It did not hold.' } as const) : undefined;

describe('a script', () => {
  it('turns each call into a step', async () => {
    const { result, steps } = await playBody(`
      await game.player('bot').do('move forward');
      await game.player().trigger('go');
      await Promise.all([game.step(), game.until('if entity @a', 5), game.assert('if entity @p')]);
      await game.score('#state', 'race');
      await game.block([0, 1, 2], ['stone']);
      await game.entities('@e');
      await game.data('entity bot');
      await game.chat();
      await game.run('list');
      await game.run('list', { allowFailure: true, expect: 'a', equals: 'b', matches: 'c' });
      await game.expectLog('Saved');`);
    expect(result).toBe('done');
    expect(steps).toEqual([
      { player: 'bot', do: 'move forward' },
      { trigger: 'go' },
      { step: 1 },
      { until: 'if entity @a', ticks: 5 },
      { assert: 'if entity @p' },
      { observe: { score: '#state race' } },
      { observe: { block: [0, 1, 2], among: ['stone'] } },
      { observe: { entities: '@e' } },
      { observe: { data: 'entity bot' } },
      { observe: { chat: true } },
      { run: 'list' },
      { run: 'list', allowFailure: true, expect: 'a', equals: 'b', matches: 'c' },
      { expectLog: 'Saved' },
    ]);
  });

  it('receives observed values, including longs, and the latest state', async () => {
    const { steps } = await playBody(
      `while (!game.ending) await game.step(20);
       const { seed } = (await game.data<{ seed: bigint }>('storage a:b'))!;
       const checks = [await game.check('if a b'), await game.check('unless a b')];
       await game.run([game.tick, game.started, game.ending, seed + 1n, checks, await game.score('a', 'b') === null].join());`,
      { getStepResult: (step) => (step.observe?.data ? { value: { seed: 2n ** 62n } } : undefined) },
    );
    expect(steps.at(-1)).toEqual({ run: `60,true,win,${2n ** 62n + 1n},true,false,true` });
  });

  it('logs values with their line, also just before it throws', async () => {
    const { logs, steps, reason } = await playBody(
      `game.log('lives', 3, 2n, null, undefined, { at: [1, 2n] }, new Set([1]), new RangeError('x'));
       const cycle: unknown[] = []; cycle.push(cycle); game.log(cycle); throw new Error('end');`,
    );
    expect(logs).toEqual([
      { message: 'lives 3 2 null undefined {"at":[1,"2n"]} [1] RangeError: x', line: 3 },
      { message: '[circular object]', line: 4 },
    ]);
    expect({ steps, reason }).toEqual({ steps: [], reason: 'ScriptThrew' });
  });

  it('has its logs truncated and capped, and still runs to completion', async () => {
    const { logs, result } = await playBody(`game.log('x'.repeat(1e6)); for (let n = 0; n < 1e6; n++) game.log(n);`);
    expect(result).toBe('done');
    expect(logs).toHaveLength(1001);
    expect(logs[0]?.message).toBe(`${'x'.repeat(1000)}…`);
    expect(logs.at(-1)?.message).toContain('Later messages are discarded');
  });

  it('may be a plain function', async () => {
    const source = `import type { Game } from 'labfleet/scenario';
      export default async function (game: Game) { await game.step(3); }`;
    expect(await playSource(source)).toMatchObject({ result: 'done', steps: [{ step: 3 }] });
  });

  it('generates the same numbers from the same seed', async () => {
    const generateNumbers = async (seed: number) => {
      const { steps } = await playBody('await game.run(Array.from({ length: 200 }, game.random).join());', { seed });
      return steps[0]!.run!.split(',').map(Number);
    };
    const numbers = await generateNumbers(0);
    expect(await generateNumbers(0)).toEqual(numbers);
    expect(await generateNumbers(1)).not.toEqual(numbers);
    expect(new Set(numbers.map((number) => Math.floor(number * 4)))).toEqual(new Set([0, 1, 2, 3]));
  });

  it.each([
    'try { await game.assert("if a b"); } catch {} await game.run("after");',
    'try { await game.until("if a b"); } catch {} await game.run("after");',
    'try { game.expect(false, "a life is left"); } catch {} await game.run("after");',
    'void game.step().then(() => game.assert("if a b"));',
  ])('fails at %s', async (body) => {
    const { result, message, steps } = await playBody(body, { getStepResult: failAssertions });
    expect(result).toBe('failed');
    expect(message).toMatch(/^Line 3: .*did not hold/);
    expect(steps).not.toContainEqual({ run: 'after' });
  });

  it.each([
    ['invalid', 'InvalidStep'],
    ['refused', 'StepRefused'],
  ] as const)('has the result `broke` for a step that is %s', async (result, reason) => {
    const driverResult = await playBody('await game.run("op bot").catch(() => {});', {
      getStepResult: () => ({ result, observed: 'No.' }),
    });
    expect(driverResult).toMatchObject({ result: 'broke', reason, message: 'Line 3: No.' });
  });

  it.each([
    ['throw new RangeError("lost");', 'Line 3: The script threw RangeError: lost'],
    ['void Promise.reject({ code: 7 });', '{"code":7}'],
    ['await new Promise(() => {});', 'can never settle'],
    ['const all = []; for (;;) all.push(new Array(1e6).fill(0));', 'MiB of memory'],
    ['await game.run("x".repeat(1e6));', 'too long'],
    ['let let let', 'SyntaxError'],
    ['Date.now();', 'game.tick'],
    ['console.log(1);', 'game.log'],
    ['new Intl.DateTimeFormat().format();', 'game.tick'],
    ['Math["ran" + "dom"]();', 'game.random()'],
    ['setTimeout(() => {}, 1);', 'game.step'],
    ['await import("node:fs");', 'can import only'],
  ])('has the result `broke` for %s', async (body, expectedMessage) => {
    expect(await playBody(body)).toMatchObject({ result: 'broke', message: expect.stringContaining(expectedMessage) });
  });

  it.each([
    ['import "node:net"; export default async () => {};', 'can import only'],
    ['export default 1;', 'not a function'],
    ['throw new Error("at once");', 'at once'],
    ['await new Promise(() => {}); export default async () => {};', 'can never settle'],
  ])('has the result `broke` for the module %s', async (source, expectedMessage) => {
    expect(await playSource(source)).toMatchObject({
      result: 'broke',
      message: expect.stringContaining(expectedMessage),
    });
  });

  it('has no reference to an object of the Node realm', async () => {
    const { steps } = await playBody(
      `const held = [game, game.step, game.step(), await game.entities('@e'), await import('x').catch(Object)];
       await game.run([typeof process, typeof fetch, typeof Buffer, held.every((it) => it instanceof Object)].join());`,
      { getStepResult: () => ({ value: [] }) },
    );
    expect(steps.at(-1)).toEqual({ run: 'undefined,undefined,undefined,true' });
  });

  it('is killed on timeout, even in a busy loop', async () => {
    const abortController = new AbortController();
    const reason = new Error('out of time');
    const getStepResult = () => void setImmediate(() => abortController.abort(reason));
    await expect(
      playBody('await game.step(); for (;;);', { getStepResult, signal: abortController.signal }),
    ).rejects.toBe(reason);
    await expect(playBody('await game.step();', { signal: abortController.signal })).rejects.toBe(reason);
  });

  it('cannot catch a lost connection to the lab', async () => {
    const connectionError = new Error('the lab is gone');
    const getStepResult = () => {
      throw connectionError;
    };
    await expect(playBody('await game.step().catch(() => {});', { getStepResult })).rejects.toBe(connectionError);
  });
});
