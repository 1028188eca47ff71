import { execFileSync, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { createTempDirectory } from '../../test/fixtures/minecraft.ts';
import { renderArgumentFile } from './launch.ts';
import { renderProperties } from './properties.ts';

const EDGE_CASE_STRINGS = [
  'a b',
  ' a ',
  '',
  '"',
  "it's",
  'C:\\new\\',
  '#x',
  'a #b',
  '@file',
  '@@x',
  'a\n b\r\n',
  '\t\f',
  'é界😀',
];
const character = fc.constantFrom(...Array.from(' \t\n\r\f"\'\\#@!=:nu0é界😀\u2028\u0085'));
const randomStrings = await fc.sample(fc.string({ unit: character, maxLength: 30 }), { seed: 1, numRuns: 2000 });
const texts = [...EDGE_CASE_STRINGS, ...randomStrings];

/** Runs `statements` on a real JVM with `args` in an argument file. Returns the strings passed to `say`. */
async function runJavaStatements(statements: string, args: string[], files: Record<string, string> = {}) {
  const cwd = await createTempDirectory({
    ...files,
    args: renderArgumentFile([`-Dgreeting=${EDGE_CASE_STRINGS.join()}`, 'Probe.java', ...args]),
    'Probe.java': `class Probe {
      static void say(String text) throws Exception { System.out.write((text + "\\0").getBytes("UTF-8")); }
      public static void main(String[] args) throws Exception { ${statements} System.out.flush(); }
    }`,
  });
  const env = { ...process.env, LC_ALL: 'C.UTF-8' };
  return execFileSync('java', [`@${join(cwd, 'args')}`], { cwd, env, encoding: 'utf8' })
    .split('\0')
    .slice(0, -1);
}

describe.skipIf(spawnSync('javac', ['--version']).error)('a real JVM', () => {
  it('parses a rendered argument file to the original arguments', async () => {
    const output = await runJavaStatements(
      'say(System.getProperty("greeting")); for (var arg : args) say(arg);',
      texts,
    );
    expect(output).toEqual([EDGE_CASE_STRINGS.join(), ...texts]);
  });

  it('parses a rendered properties file to the original values', async () => {
    const values = Object.fromEntries(texts.map((text) => [text, text]));
    const statements = `var read = new java.util.Properties(); read.load(new java.io.FileInputStream("p"));
      for (var key : read.stringPropertyNames()) { say(key); say(read.getProperty(key)); }`;
    const output = await runJavaStatements(statements, [], { p: renderProperties(values) });
    expect(output.toSorted()).toEqual(Object.entries(values).flat().toSorted());
  });
});

it('rejects an argument with a NUL character', () => {
  expect(() => renderArgumentFile(['a\0b'])).toThrow('NUL');
});

it('escapes a line break, so that a value cannot inject a second property', () => {
  expect(renderProperties({ motd: 'hi\nonline-mode=true' })).toBe('motd=hi\\nonline-mode\\=true\n');
});
