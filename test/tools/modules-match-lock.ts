// Exits with 0 if node_modules matches package-lock.json. Compares contents, since git does not preserve mtimes.
import { existsSync, readFileSync } from 'node:fs';

type Packages = Record<string, { version?: string; optional?: boolean }>;

const readPackages = (file: string): Packages =>
  existsSync(file) ? (JSON.parse(readFileSync(file, 'utf8')) as { packages: Packages }).packages : {};

const { '': _project, ...locked } = readPackages('package-lock.json');
// npm writes this file last, so it is missing after an interrupted installation.
const installed = readPackages('node_modules/.package-lock.json');

const noneMissing = Object.entries(locked).every(([path, { optional }]) => optional || path in installed);
const noneDifferent = Object.entries(installed).every(([path, { version }]) => locked[path]?.version === version);
process.exitCode = noneMissing && noneDifferent ? 0 : 1;
