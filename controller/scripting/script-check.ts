import { execFile, type ExecFileException } from 'node:child_process';
import { mkdtempDisposable, readFile, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { ParseResult } from 'oxc-parser';
import { createTerminalError, createTransientError } from '../util/failure.ts';
import { SCENARIO_MODULE, SCRIPT_FILE } from './forbidden-globals.ts';
import { type RuleViolation, findRuleViolations } from './script-rules.ts';

interface ScriptDiagnostic {
  line: number;
  column: number;
  cause: string;
}

type ParsedScript = Pick<ParseResult, 'program' | 'comments' | 'errors' | 'module'>;

const TIMEOUT_MS = 60_000;
const MAX_DIAGNOSTIC_COUNT = 20;
const TOO_COMPLEX = 'The script is too long, or nested too deeply, to be checked.';

const ENTRY_FILE = 'entry.ts';
const ENTRY_SOURCE = `import type { Scenario } from '${SCENARIO_MODULE}';
import play from './${SCRIPT_FILE}';
export const checked: Scenario = play;`;

const TSCONFIG = {
  files: [ENTRY_FILE, SCRIPT_FILE, 'scenario.ts'],
  compilerOptions: {
    target: 'es2024',
    lib: ['es2024'],
    types: [],
    module: 'preserve',
    paths: { [SCENARIO_MODULE]: ['./scenario.ts'] },
    strict: true,
    erasableSyntaxOnly: true,
    verbatimModuleSyntax: true,
    allowImportingTsExtensions: true,
    noResolve: true,
    skipLibCheck: true,
    noEmit: true,
  },
};

/**
 * Runs in a child process, because deep nesting crashes the native parser. The first output byte signals that the
 * parser loaded.
 */
const PARSER_SOURCE = `
const { readFileSync, writeSync } = await import('node:fs');
const { parseSync } = await import(process.argv[1]);
writeSync(1, ' ');
const file = '${SCRIPT_FILE}';
const { program, comments, errors, module } = parseSync(file, readFileSync(file, 'utf8'), { sourceType: 'module' });
console.log(JSON.stringify({ program, comments, errors, module }, (_, v) => (typeof v === 'bigint' ? String(v) : v)));`;

/** Reads the source of `labfleet/scenario` from the installed package. */
const readScenarioSource = (): Promise<string> =>
  readFile(new URL('dist/scenario.ts', import.meta.resolve('labfleet/package.json')), 'utf8');

/**
 * Throws `InvalidScript` if `source` has a syntax or type error, or uses a nondeterministic API. The script is not
 * executed.
 */
export async function assertValidScript(name: string, source: string, scenario?: string): Promise<void> {
  await using directory = await mkdtempDisposable(join(tmpdir(), 'labfleet-script-'));
  const files = {
    [SCRIPT_FILE]: source,
    [ENTRY_FILE]: ENTRY_SOURCE,
    'scenario.ts': scenario ?? (await readScenarioSource()),
    'tsconfig.json': JSON.stringify(TSCONFIG),
  };
  await Promise.all(Object.entries(files).map(([file, text]) => writeFile(join(directory.path, file), text)));

  const diagnostics = await collectDiagnostics(directory.path, source);
  if (diagnostics.length === 0) return;
  const messageLines = diagnostics
    .slice(0, MAX_DIAGNOSTIC_COUNT)
    .map(({ line, column, cause }) => `${name}:${line}:${column}: ${cause}`);
  if (diagnostics.length > MAX_DIAGNOSTIC_COUNT)
    messageLines.push(`… and ${diagnostics.length - MAX_DIAGNOSTIC_COUNT} more.`);
  throw createTerminalError('InvalidScript', messageLines.join('\n'));
}

/** Runs tsc only if the script violates no rule, so that tsc never reads a path that the script specifies. */
async function collectDiagnostics(directory: string, source: string): Promise<ScriptDiagnostic[]> {
  const toDiagnostic = ({ offset, cause }: RuleViolation): ScriptDiagnostic => {
    const lines = source.slice(0, offset).split('\n');
    return { line: lines.length, column: lines.at(-1)!.length + 1, cause };
  };
  const parsed = await parseScript(directory);
  if (!parsed) return [toDiagnostic({ offset: 0, cause: TOO_COMPLEX })];
  const findings = findSyntaxViolations(parsed);
  if (findings.length > 0) return findings.map(toDiagnostic);

  const defaultExport = parsed.module.staticExports.find(({ entries }) =>
    entries.some(({ exportName }) => exportName.name === 'default' || (exportName.kind as string) === 'Default'),
  );
  if (!defaultExport)
    return [
      toDiagnostic({
        offset: 0,
        cause: 'The script has no default export. Write `export default scenario(async (game) => { ... })`.',
      }),
    ];
  return collectTypeDiagnostics(
    directory,
    toDiagnostic({ offset: defaultExport.start, cause: 'The default export is not a scenario.' }),
  );
}

function findSyntaxViolations({ program, comments, errors }: ParsedScript): RuleViolation[] {
  if (errors.length > 0)
    return errors.map(({ message, labels }) => ({ offset: labels[0]?.start ?? 0, cause: message }));
  try {
    return findRuleViolations(program, comments);
  } catch (error) {
    if (error instanceof RangeError) return [{ offset: 0, cause: TOO_COMPLEX }];
    throw error;
  }
}

async function parseScript(directory: string): Promise<ParsedScript | undefined> {
  const { error, stdout } = await runNode(directory, [
    '--input-type=module',
    '-e',
    PARSER_SOURCE,
    import.meta.resolve('oxc-parser'),
  ]);
  if (error && !stdout) throw createTransientError('CheckFailed', `Cannot run oxc-parser: ${error.message}`);
  return error ? undefined : (JSON.parse(stdout) as ParsedScript);
}

/** A tsc error in `ENTRY_FILE` is reported at `exportDiagnostic`, the position of the script's default export. */
async function collectTypeDiagnostics(
  directory: string,
  exportDiagnostic: ScriptDiagnostic,
): Promise<ScriptDiagnostic[]> {
  const tsc = fileURLToPath(new URL('bin/tsc', import.meta.resolve('typescript/package.json')));
  const { error, stdout } = await runNode(directory, [tsc, '--pretty', 'false']);
  if (!error) return [];
  if (error.killed) return [{ line: 1, column: 1, cause: TOO_COMPLEX }];
  const diagnostics = [...stdout.matchAll(/^(\S+)\((\d+),(\d+)\): error TS\d+: (.*(?:\r?\n +.*)*)/gm)];
  if (diagnostics.length === 0) throw createTransientError('CheckFailed', `Cannot run tsc: ${stdout || error.message}`);
  return diagnostics.map(([, file, line, column, cause = '']) =>
    file === SCRIPT_FILE
      ? { line: Number(line), column: Number(column), cause }
      : { ...exportDiagnostic, cause: `${exportDiagnostic.cause} ${cause}` },
  );
}

const runNode = (cwd: string, args: string[]): Promise<{ error: ExecFileException | null; stdout: string }> =>
  new Promise((resolve) => {
    const options = { cwd, timeout: TIMEOUT_MS, killSignal: 'SIGKILL', maxBuffer: 64 * 2 ** 20 } as const;
    execFile(process.execPath, args, options, (error, stdout) => resolve({ error, stdout }));
  });
