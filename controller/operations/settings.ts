import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { createTerminalError } from '../util/failure.ts';
import type { ClientOptions } from './client.ts';
import { RUNTIME_NAMES, type RuntimeName } from '../protocol/runtime-capabilities.ts';

export type ClientSettings = ClientOptions & { home: string; user: string; onProgress: (text: string) => void };

export function resolveClientSettings(options: ClientOptions): ClientSettings {
  const runtime = options.runtime ?? ((process.env.LABFLEET_RUNTIME || undefined) as RuntimeName | undefined);
  if (runtime && !RUNTIME_NAMES.includes(runtime))
    throw createTerminalError('Usage', `Unknown runtime "${runtime}". Expected one of: ${RUNTIME_NAMES.join(', ')}.`);
  const home = resolve(options.home ?? (process.env.LABFLEET_HOME || join(homedir(), '.labfleet')));
  const user = process.env.USER || process.env.USERNAME || String(process.getuid?.());
  return {
    ...options,
    runtime,
    home,
    user,
    context: options.context ?? process.env.LABFLEET_CONTEXT,
    onProgress: options.onProgress ?? (() => {}),
  };
}
