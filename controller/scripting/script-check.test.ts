import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { assertValidScript } from './script-check.ts';

const scenario = readFileSync(new URL('../harness/drivers/script/scenario.ts', import.meta.url), 'utf8');

const checkSource = (source: string) => assertValidScript('play.ts', source, scenario);

/** `body` starts at line 3 of the result. */
const buildScript = (body: string) =>
  `import { scenario } from 'labfleet/scenario';\nexport default scenario(async (game) => {\n${body}\n});`;

const buildExpectedError = (text: string) => ({
  kind: 'stalled',
  reason: 'InvalidScript',
  message: expect.stringContaining(text),
});

describe('assertValidScript', () => {
  it('accepts forbidden names in comments, strings, types and local bindings', async () => {
    const source = buildScript(`
      // Math.random() and Date.now() would be refused.
      await game.run('say https://example.org Math.random() /// <reference path="x" />');
      const { floor, max: larger } = Math;
      const performance = { Date: floor(larger(1, Math['PI'])), setTimeout: 2n, pattern: /Date/ };
      let never: Date | undefined;
      for (const [crypto] of [[never]]) game.expect(performance.Date > 0, String(crypto));`);
    await expect(checkSource(source)).resolves.toBeUndefined();
  });

  it('accepts a plain function with a type-only import', async () => {
    const source = `import type { Game } from 'labfleet/scenario';
      async function play(game: Game) { await game.step(1); }
      export { play as default };`;
    await expect(checkSource(source)).resolves.toBeUndefined();
  });

  it.each([
    ['"é😀//"; Math.random();', 'play.ts:3:10: Math.random cannot be used'],
    ['Math["random"]();', 'play.ts:3:1: Math.random cannot be used'],
    ['const { random: roll } = Math;', 'play.ts:3:26: Math.random cannot be used'],
    ['const { ...all } = Math;', 'an alias'],
    ['const maths = Math;', 'an alias'],
    ['const { now } = Date;', 'play.ts:3:17: Date cannot be used'],
    ['const clocks = { Date };', 'Date cannot be used'],
    ['((Date: number) => Date)(1); new Date();', 'play.ts:3:34: Date cannot be used'],
    ['globalThis.Date.now();', 'globalThis cannot be used'],
    ['setTimeout(() => {}, 5);', 'Use game.step'],
    ['await import("labfleet/scenario");', 'can import only'],
    ['let x: import("../other.ts").T;', 'play.ts:3:8: A script can import only'],
    ['await game.step("40");', "play.ts:3:17: Argument of type 'string'"],
    ['await game.teleport();', "Property 'teleport' does not exist"],
    ['(await game.score("a", "b")).toFixed();', "possibly 'null'"],
    ['game.log(process.env);', "Cannot find name 'process'"],
    ['console.log(1);', 'play.ts:3:1: console cannot be used: a script has no console. Use game.log'],
    ['enum Color { Red }', 'erasableSyntaxOnly'],
    ['await game.step(;', 'play.ts:3:17: '],
  ])('rejects the statement %s', async (body, expectedMessage) => {
    await expect(checkSource(buildScript(body))).rejects.toMatchObject(buildExpectedError(expectedMessage));
  });

  it.each([
    ['import "node:fs";', 'can import only'],
    ['import type { T } from "./other.ts";', 'can import only'],
    ['export * from "./other.ts";', 'can import only'],
    ['import other = require("./other.ts");', 'can import only'],
    ['declare module "./other.ts" {}', 'cannot declare a module'],
    ['/// <reference path="./other.ts" />', 'triple-slash'],
    ['/// <reference lib="dom" />', 'triple-slash'],
    ['// @ts-nocheck', 'cannot be turned off'],
    ['declare const performance: { now(): number };', 'performance cannot be used'],
  ])('rejects the header %s', async (header, expectedMessage) => {
    await expect(checkSource(`${header}\n${buildScript('')}`)).rejects.toMatchObject(
      buildExpectedError(expectedMessage),
    );
  });

  it('requires a scenario as the default export', async () => {
    await expect(checkSource('export const a = 1;')).rejects.toMatchObject(
      buildExpectedError('play.ts:1:1: The script has no default export. Write `export default'),
    );
    await expect(checkSource('\nexport default 1;')).rejects.toMatchObject(
      buildExpectedError('play.ts:2:1: The default export'),
    );
  });

  it('reports an error for nesting that crashes the parser', async () => {
    const source = buildScript(`${'['.repeat(100_000)}${']'.repeat(100_000)}`);
    await expect(checkSource(source)).rejects.toMatchObject(buildExpectedError('nested too deeply'));
  });
});
