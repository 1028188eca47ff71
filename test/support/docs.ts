import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { executeProgram, ROOT, type Sandbox } from './sandbox.ts';

const CODE_BLOCK_PATTERN = /^```(\w*)\n([^]*?)^```$/gm;

export const PAGES = globSync(['*.md', 'docs/*.md'], { cwd: ROOT }).toSorted();

export const readRepositoryFile = (page: string) => readFileSync(join(ROOT, page), 'utf8');

export const readProse = (page: string) => readRepositoryFile(page).replaceAll(CODE_BLOCK_PATTERN, '');

export const CODE_BLOCKS = PAGES.flatMap((page) =>
  [...readRepositoryFile(page).matchAll(CODE_BLOCK_PATTERN)].map(([, language, code]) => ({
    page,
    language,
    code: code!,
  })),
);

export function getCodeBlock(page: string, text: string) {
  const block = CODE_BLOCKS.find((candidate) => candidate.page === page && candidate.code.includes(text));
  if (!block) throw new Error(`No code block of ${page} contains "${text}".`);
  return block.code;
}

export const extractCodeSpans = (text: string) => [...text.matchAll(/`([^`]+)`/g)].map(([, code]) => code!);

/** Returns the code spans in the first column of each table of `page` whose first heading is `heading`. */
export function readTableKeys(page: string, heading: string) {
  const tables = readRepositoryFile(page).split(`\n| ${heading} |`).slice(1);
  const rows = tables.flatMap((table) => table.trimEnd().split('\n\n')[0]!.split('\n').slice(2));
  return new Set(rows.flatMap((row) => extractCodeSpans(row.split('|')[1]!)));
}

/** Runs a shell block's `labfleet` and `export` lines as they are written, and fails the test unless each exits with 0. */
export async function runCommands(sandbox: Sandbox, block: string) {
  const lines = block.split('\n').filter((line) => /^( *labfleet |export |for |done$)/.test(line));
  const script = ['labfleet() { node "$ROOT/dist/cli.cjs" "$@"; }', 'ln -sfn "$ROOT/manifests" manifests', ...lines];
  const options = { cwd: sandbox.directory, env: { ...sandbox.env, ROOT } };
  const { code, stdout, stderr } = await executeProgram('bash', ['-exo', 'pipefail', '-c', script.join('\n')], options);
  expect(code, `${stdout}\n${stderr}`).toBe(0);
  return stdout;
}
