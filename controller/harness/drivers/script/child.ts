// The child process that runs a script. Any object of this realm would give the script access to Node's modules, so the
// script receives none: no callback and no error. Its functions are never called with such an object either.

import { once } from 'node:events';
import { stripTypeScriptTypes } from 'node:module';
import { setImmediate as drainMicrotasks } from 'node:timers/promises';
import { constants, createContext, runInContext, SourceTextModule } from 'node:vm';
import { FORBIDDEN_GLOBALS, SCENARIO_MODULE, SCRIPT_FILE } from '../../../scripting/forbidden-globals.ts';
import { forbidGlobals, createGuest, type Guest } from './guest.ts';
import { LOG_LIMITS, LONG_KEY, type InitMessage } from './messages.ts';
import { scenario } from './scenario.ts';

const context = createContext(constants.DONT_CONTEXTIFY, { codeGeneration: { strings: false, wasm: false } });

/** Throws a string, because a primitive belongs to no realm. */
function rejectImport(specifier: string): never {
  throw `A script can import only ${SCENARIO_MODULE}, not ${JSON.stringify(specifier)}.`;
}

const callInContext = <A, R>(code: (argument: A) => R, argument: A): R =>
  runInContext(`'use strict'; (${String(code)})(${JSON.stringify(argument)})`, context, {
    importModuleDynamically: rejectImport,
  }) as R;

const createModule = (identifier: string, code: string): SourceTextModule =>
  new SourceTextModule(code, { identifier, context, importModuleDynamically: rejectImport });

async function compileScript(source: string): Promise<SourceTextModule> {
  const script = createModule(SCRIPT_FILE, stripTypeScriptTypes(source));
  const library = createModule(SCENARIO_MODULE, `export const scenario = ${String(scenario)};`);
  await script.link((specifier) => (specifier === SCENARIO_MODULE ? library : rejectImport(specifier)));
  return script;
}

async function startScript(guest: Guest, source: string): Promise<void> {
  const script = await compileScript(source).catch((error: unknown) => guest.reportError(String(error)));
  // Not awaited, because a top-level await in the script may never settle.
  script?.evaluate().then(
    () => guest.startScenario((script.namespace as { default?: unknown }).default),
    (error: unknown) => guest.reportError(error),
  );
}

const receiveMessage = async (): Promise<string> => String((await once(process, 'message'))[0]);

const { source, seed, state } = JSON.parse(await receiveMessage()) as InitMessage;
const guest = Object.freeze(
  callInContext(createGuest, { seed, state, file: SCRIPT_FILE, longKey: LONG_KEY, logLimits: LOG_LIMITS }),
);
callInContext(forbidGlobals, [...FORBIDDEN_GLOBALS]);

// Node's default handlers print the value, which passes objects of this realm to the value's `inspect` method.
process.on('unhandledRejection', (error) => guest.reportError(error));
process.on('uncaughtException', () => process.exit(1));

await startScript(guest, source);
for (;;) {
  await drainMicrotasks();
  const request: unknown = guest.getNextRequest();
  process.send?.(typeof request === 'string' ? request : '');
  guest.handleReply(await receiveMessage());
}
