// Rules for entries of `jvmArgs` that conflict with the command line that the sidecar builds.

const USE_MODS = 'Use `mods` (or `--mod-jar`), so that every jar is hashed and recorded';
const USE_MINECRAFT = 'Use `minecraft` and `loader` to select the game';
const REMOVE = 'Remove it';

/** System properties that labfleet controls, each with its replacement. */
const MANAGED_SYSTEM_PROPERTIES = new Map([
  ['java.class.path', USE_MODS],
  ['fabric.modsFolder', USE_MODS],
  ['fabric.addMods', USE_MODS],
  ['fabric.debug.disableModIds', 'Remove the mod from `mods` instead'],
  ['fabric.gameJarPath', USE_MINECRAFT],
  ['bundlerRepoDir', USE_MINECRAFT],
  ['bundlerMainClass', USE_MINECRAFT],
  ['user.dir', REMOVE],
  ['labfleet.frozen', 'Use `frozen`'],
  ['mcagent.labName', 'Use `metadata.name`'],
  ['mcagent.labInstance', 'Remove it, and read `status.instanceId`'],
  ['mcagent.serverPort', 'Use `ports.vantage` (or `--vantage-port`)'],
  ['mcagent.serverDir', 'Use `serverDir` (or `--server-dir`)'],
  ['mcagent.auditDir', 'Use `auditDir` (or `--audit-dir`)'],
  ['mcagent.worldDir', 'Use `world` to select the world'],
]);

/** System properties that console parsing depends on. An entry that repeats the value is harmless. */
const FIXED_SYSTEM_PROPERTIES = new Map([
  ['user.language', 'en'],
  ['file.encoding', 'UTF-8'],
  ['stdout.encoding', 'UTF-8'],
  ['stderr.encoding', 'UTF-8'],
]);

export const MAX_HEAP_OPTION = /(^|\s)(-X?mx|-XX:(MaxHeapSize|MaxRAM|MinRAM))/;

const OPTION_RULES: [pattern: RegExp, explanation: string][] = [
  [
    MAX_HEAP_OPTION,
    'would be overridden, because labfleet sets the maximum heap size. Remove it, and use `memory` (or `--memory`), such as `memory: 4Gi`',
  ],
  [
    /^(-Xm\S+|-XX:[+-]\S+|-D\S+)\s+-[XD]|^--[a-z-]+\s/,
    'contains more than one argument. Give each argument its own entry',
  ],
  [/^(-cp|-classpath|--class-path)([=\s]|$)/, `would be overridden, because labfleet sets the class path. ${USE_MODS}`],
  [/^(-jar|-m|--module|--source)([=\s]|$)/, `would replace the server's main class. ${USE_MINECRAFT}`],
  [/^(--?(version|help)|-h|-\?|--dry-run|--list-modules)$/, `makes the JVM exit before the server starts. ${REMOVE}`],
  [/^-XX:-ExitOnOutOfMemoryError$/, `would hide an OutOfMemoryError from labfleet. ${REMOVE}, and increase \`memory\``],
  [/^(@|-XX:(VMOptionsFile|Flags)=)/, 'reads arguments from a file that is not recorded. List them in `jvmArgs`'],
];

/** The launcher options whose value may be the next argument. */
const OPTION_WITH_VALUE =
  /^(--(add-(opens|exports|reads|modules)|(upgrade-)?module-path|patch-module|limit-modules|enable-native-access|class-path|module|source)|-(p|cp|classpath|jar|m))$/;

const INITIAL_HEAP_OPTION = /^(?:-X?ms|-XX:(?:Initial|Min|SoftMax)HeapSize=)(\d+)([kmgt]?)$/i;

/** Returns an error message if `argument` is rejected, or `undefined`. `previousArgument` is the preceding entry. */
export function checkJvmArgument(argument: string, previousArgument = ''): string | undefined {
  const explanation = checkOption(argument, previousArgument) ?? checkSystemProperty(argument);
  return explanation && `${argument} ${explanation}.`;
}

function checkOption(argument: string, previousArgument: string): string | undefined {
  const rule = OPTION_RULES.find(([pattern]) => pattern.test(argument));
  if (rule) return rule[1];
  if (argument.startsWith('-') || OPTION_WITH_VALUE.test(previousArgument)) return undefined;
  return 'is not a JVM option, so Java would run it as the main class. Remove it, or quote an option that contains a comma';
}

function checkSystemProperty(argument: string): string | undefined {
  const [, name = '', value = ''] = /^-D([^=]+)(?:=(.*))?$/s.exec(argument) ?? [];
  const replacement = MANAGED_SYSTEM_PROPERTIES.get(name);
  if (replacement) return `conflicts with a setting that labfleet controls. ${replacement}`;
  const fixedValue = FIXED_SYSTEM_PROPERTIES.get(name);
  if (fixedValue === undefined || fixedValue.toLowerCase() === value.toLowerCase()) return undefined;
  return `would be overridden, because labfleet sets ${name}=${fixedValue} to parse the console. ${REMOVE}`;
}

/** Returns an error message if `argument` requests more than `heapMiB`, with which the JVM does not start. */
export function checkInitialHeap(argument: string, heapMiB: number): string | undefined {
  const [, amount, unit = ''] = INITIAL_HEAP_OPTION.exec(argument) ?? [];
  const requestedMiB = Number(amount) * 1024 ** (['', 'k', 'm', 'g', 't'].indexOf(unit.toLowerCase()) - 2);
  return requestedMiB > heapMiB
    ? `${argument} exceeds the maximum heap size of ${heapMiB} MiB. Remove it, or set \`memory: ${Math.ceil(requestedMiB)}Mi\` (or \`--memory\`).`
    : undefined;
}
