import { execFileSync } from 'node:child_process';
import { existsSync, globSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Files, readTree } from './files.ts';

const options = [
  '--release=25',
  '-encoding',
  'UTF-8',
  '-proc:none',
  // Concatenation through invokedynamic would add tens of milliseconds to every start of the server.
  '-XDstringConcat=inline',
  // javac exits too soon to benefit from the optimizing JIT compiler.
  '-J-XX:TieredStopAtLevel=1',
  '-J-XX:+UseSerialGC',
];

/** Compiles all Java sources under `directories` in one javac run, and returns the class files. */
export function compileJava(directories: string[], extraOptions: string[] = []): Files {
  const sources = directories.flatMap((cwd) => globSync('**/*.java', { cwd }).map((path) => join(cwd, path)));
  const classes = mkdtempSync(join(tmpdir(), 'standin-classes-'));
  try {
    execFileSync(resolveJdkTool('javac'), [...options, ...extraOptions, '-d', classes, ...sources.toSorted()], {
      stdio: 'inherit',
    });
    return readTree(classes);
  } finally {
    rmSync(classes, { recursive: true });
  }
}

export function resolveJdkTool(name: 'java' | 'javac'): string {
  const inJavaHome = process.env.JAVA_HOME && join(process.env.JAVA_HOME, 'bin', name);
  return inJavaHome && existsSync(inJavaHome) ? inJavaHome : name;
}
