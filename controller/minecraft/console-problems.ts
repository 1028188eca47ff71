import { type ConsoleRecord, isUncaughtException } from './console-records.ts';
import { isWarningOrError, isCrash, isError, mayBeChat } from './log-patterns.ts';

/** `error` is any other error record or stack trace. */
export type ProblemKind = 'crash' | 'harmless' | 'mixin' | 'datapack' | 'commandLimit' | 'error';

const MIXIN_PROBLEMS = [/^Mixin (apply|prepare) (for mod \S+ )?failed /, /^@Mixin target \S+ was not found /];

const DATAPACK_PROBLEMS = [
  /^Failed to (load function |load datapacks, |execute reload|read pack |open pack )/,
  /^Couldn't (load (tag |advancements?\b)|read tag list |parse (data file|element) |load (\S+ )?pack metadata)/,
  /^(Registry loading errors|Error reading pack metadata|Missing metadata in pack )/,
  /^(Found loot table element validation problem|Parsing error loading )/,
];

/** PackTest replaces the game's ERROR records for resources that fail to load with INFO records. */
const PACKTEST_PROBLEM = /^(Failed to load|Couldn't load) [a-z_ /]+ [\w.-]+:[\w./-]+/;
const COMMAND_LIMIT = /^Command execution stopped due to limit \(executed \d+ commands\)$/;

/** Warnings and errors that a correctly running server also logs. */
const HARMLESS_MESSAGES = [
  /^Error reading pack metadata, attempting fallback type/,
  // A dedicated server has no client classes, so such a mixin could never apply.
  /^@Mixin target (net\.minecraft\.client|com\.mojang\.blaze3d)\.\S+ was not found /,
  /^@Mixin target \S+ was not found \S+:client\./,
  /^Mixin config \S+ does not specify "minVersion"/,
  /^No data fixer registered for /,
  /^Failed to load properties from file: server\.properties$/,
  /^(Block-attached|Hanging) entity at invalid position: /,
  /^Exception handling console input$/,
  /^No key layers in MapLike\[\{\}\]/,
  /^Detected unsafe terrain read during worldgen: .* \/ minecraft:[\w/]+\]$/,
  /^Failed to (request yggdrasil public key|fetch user properties|retrieve profile key pair)/,
  /^Couldn't (look up profile properties|find profile with name|get profile)/,
];

const NETWORK_EXCEPTION =
  /^(Caused by: )?java\.net\.(http\.Http\w*Timeout|UnknownHost|Connect|NoRouteToHost|Socket(Timeout)?)Exception\b/;
const AUTHENTICATION_EXCEPTION = /^(Caused by: )?com\.mojang\.authlib\.exceptions\./;
const PROFILE_LOOKUP_CLASS = /^(com\.mojang\.authlib\.yggdrasil\.|net\.minecraft\.server\.players\.CachedUserName)/;

const matchesAny = (patterns: RegExp[], text: string): boolean => patterns.some((pattern) => pattern.test(text));

/** A lab is in offline mode and may have no network, so a handled failure of a remote lookup is expected. */
function isRemoteLookupWarning({ level, details, traces }: ConsoleRecord): boolean {
  return (
    level === 'WARN' &&
    (details.some((text) => matchesAny([NETWORK_EXCEPTION, AUTHENTICATION_EXCEPTION], text)) ||
      traces.flat().some(({ className }) => PROFILE_LOOKUP_CLASS.test(className)))
  );
}

function classifyWarningOrError(record: ConsoleRecord): ProblemKind | undefined {
  if (isCrash(record)) return 'crash';
  if (matchesAny(HARMLESS_MESSAGES, record.message)) return 'harmless';
  if (matchesAny(MIXIN_PROBLEMS, record.message)) return 'mixin';
  if (matchesAny(DATAPACK_PROBLEMS, record.message)) return 'datapack';
  return isRemoteLookupWarning(record) ? 'harmless' : undefined;
}

function classifyInfo(record: ConsoleRecord, hasPackTest: boolean): ProblemKind | undefined {
  if (record.level !== 'INFO') return undefined;
  if (COMMAND_LIMIT.test(record.message)) return 'commandLimit';
  const isLoadFailure = hasPackTest
    ? PACKTEST_PROBLEM.test(record.message)
    : !mayBeChat(record) && record.message.startsWith('Failed to load function ');
  return isLoadFailure ? 'datapack' : undefined;
}

/** Returns `undefined` for a record that reports no problem. `hasPackTest` is whether the PackTest mod is installed. */
export function classifyRecord(record: ConsoleRecord, hasPackTest: boolean): ProblemKind | undefined {
  const kind = isWarningOrError(record) ? classifyWarningOrError(record) : classifyInfo(record, hasPackTest);
  return kind ?? (isError(record) || record.traces.length > 0 || isUncaughtException(record) ? 'error' : undefined);
}
