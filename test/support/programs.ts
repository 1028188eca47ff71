import { type ChildProcess, execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

export interface ProgramResult {
  code: number;
  stdout: string;
  stderr: string;
}

export function executeProgram(
  program: string,
  args: string[],
  options: { cwd?: string; env?: NodeJS.ProcessEnv; input?: string } = {},
) {
  const { promise, resolve } = Promise.withResolvers<ProgramResult>();
  const child: ChildProcess = execFile(program, args, { ...options, maxBuffer: 2 ** 28 }, (error, stdout, stderr) =>
    resolve({ code: error ? Number(error.code ?? 128) : 0, stdout, stderr }),
  );
  child.stdin?.on('error', () => {}).end(options.input);
  return Object.assign(promise, { child });
}

/** Runs `program` and returns its trimmed stdout. Throws unless it exits with 0. */
export async function execOrThrow(program: string, args: string[], options?: Parameters<typeof executeProgram>[2]) {
  const { code, stdout, stderr } = await executeProgram(program, args, options);
  if (code !== 0) throw new Error(`${program} ${args.join(' ')} exited with ${code}.\n${stdout}${stderr}`);
  return stdout.trim();
}
