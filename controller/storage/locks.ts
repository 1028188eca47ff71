// Separate from `local.ts`, so that a command that takes no lock, such as `exec`, does not load the mutexes.

import { join } from 'node:path';
import type { FileLocks } from './home.ts';
import { SqliteFileLocks } from './sqlite/file-locks.ts';

export const openFileLocks = (home: string): FileLocks => new SqliteFileLocks(join(home, 'locks'));
