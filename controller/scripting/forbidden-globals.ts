const NO_CLOCK = 'a script has no wall clock. Use game.tick';
const NO_TIMERS = 'a script has no timers. Use game.step';
const UNSEEDED = 'it is not seeded. Use game.random()';
const NONDETERMINISTIC = 'its behaviour is nondeterministic';
const UNCHECKABLE = 'it bypasses the static check of the script';

export const SCENARIO_MODULE = 'labfleet/scenario';

/** The script's file name in tsc's output and in stack traces. */
export const SCRIPT_FILE = 'script.ts';

const REASONS = {
  'Math.random': UNSEEDED,
  crypto: UNSEEDED,
  Date: NO_CLOCK,
  Temporal: NO_CLOCK,
  Intl: NO_CLOCK,
  performance: NO_CLOCK,
  setTimeout: NO_TIMERS,
  setInterval: NO_TIMERS,
  setImmediate: NO_TIMERS,
  Atomics: NO_TIMERS,
  WeakRef: NONDETERMINISTIC,
  FinalizationRegistry: NONDETERMINISTIC,
  globalThis: UNCHECKABLE,
  eval: UNCHECKABLE,
  Function: UNCHECKABLE,
  WebAssembly: UNCHECKABLE,
  console: 'a script has no console. Use game.log(...values)',
  require: `a script can import only ${SCENARIO_MODULE}`,
};

/** Maps each forbidden global to its error message, for both the static check and the run-time check. */
export const FORBIDDEN_GLOBALS = new Map(
  Object.entries(REASONS).map(([name, reason]) => [name, `${name} cannot be used: ${reason}.`]),
);
