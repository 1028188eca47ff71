import { describe, expect, test } from 'vitest';
import type { EventTuple } from '../../../test/support/recorded-play.ts';
import { buildExitedEvent, GAME_SPEC, MARK, READY, buildTestTranscript } from '../../../test/support/transcripts.ts';
import type { EventData } from '../../events/event-types.ts';
import { readRealOutput, REFERENCE_DIRECTORY } from '../../../test/fixtures/minecraft.ts';
import { evaluateNoExceptionsGate } from './console-gate.ts';

const buildMod = (id: string, contents: object) => ({
  id,
  name: `${id}.jar`,
  contents: { packages: [], mixinConfigs: [], nestedIds: [], namespaces: [], dependencyIds: [], ...contents },
});

const MODS = [
  buildMod('bank', {
    packages: ['com.acme.bank', 'org.shared', 'org.journal', 'com.google.gson'],
    mixinConfigs: ['accounts.mixins.json'],
    nestedIds: ['journal'],
  }),
  buildMod('library', { packages: ['com.acme.bank.library', 'org.shared'], namespaces: ['c'] }),
  buildMod('addon', { packages: ['org.addon'], dependencyIds: ['bank'] }),
  buildMod('fabric-api', { packages: ['net.fabricmc.fabric'], nestedIds: ['fabric-lifecycle-events-v1'] }),
  buildMod('carpet', { packages: ['carpet'] }),
];
const PACKS = [
  { name: 'arena', namespaces: ['arena', 'minecraft'] },
  { name: 'utilities', namespaces: ['util', 'minecraft'] },
];

const formatLine = (level: string, message: string, thread = 'Server thread') =>
  `[12:00:00] [${thread}/${level}]: ${message}`;
const formatError = (message: string) => formatLine('ERROR', message);
const formatTrace = (...frames: string[]) =>
  ['java.lang.IllegalStateException: boom', ...frames.map((frame) => `\tat knot//${frame}(A.java:1)`)].join('\n');
const toEvents = (text: string) => text.split('\n').map((line): EventTuple => ['console', { line }]);

const STARTUP = formatLine('INFO', 'Done (0.7s)! For help, type "help"');
const BANK = 'com.acme.bank.Account.save';
const LIBRARY = 'com.acme.bank.library.Store.write';
const TICK = 'net.minecraft.server.MinecraftServer.tickServer';
const EVENT = 'net.fabricmc.fabric.api.event.lifecycle.v1.ServerTickEvents.lambda$static$2';
const GAME_CLASS = 'net.minecraft.world.level.Level';

function evaluateGate(text: string, { boot = STARTUP, mods = MODS, events = [] as EventTuple[], spec = {} } = {}) {
  const launched: EventTuple = ['run.launched', { mods, datapacks: PACKS } as unknown as EventData['run.launched']];
  const transcript = buildTestTranscript({
    boot: [launched, ...toEvents(boot), READY],
    lab: [...events, ...toEvents(text), MARK],
  });
  return evaluateNoExceptionsGate({ ...GAME_SPEC, subject: ['bank', 'arena'], ...spec }, transcript);
}

/** `warning` is a pass with a warning. */
function getResult(...parameters: Parameters<typeof evaluateGate>) {
  const { status, warnings } = evaluateGate(...parameters);
  return status === 'pass' && warnings ? 'warning' : status;
}

test.each([
  ['fail', 'the subject throws', [BANK, EVENT, TICK]],
  ['fail', 'its nested jar throws', ['org.journal.Book$Page.add', TICK]],
  ['fail', 'it calls the game, which throws', ['java.util.List.of', `${GAME_CLASS}.setBlock`, BANK]],
  ['fail', 'it calls a library, which throws', [LIBRARY, 'java.util.List.forEach', BANK, TICK]],
  ['fail', 'it calls a shared package', ['org.shared.Json.parse', BANK]],
  ['fail', 'a library dispatches to it', [BANK, LIBRARY, TICK]],
  ['fail', 'its mixin handler throws', [`${GAME_CLASS}.handler$zza000$bank$onTick`, TICK]],
  ['fail', "its nested jar's mixin lambda throws", [`${GAME_CLASS}.md1a2b3c$journal$lambda$onTick$0$1`, TICK]],
  ['fail', 'it violates a check of Fabric API', [`${GAME_CLASS}.handler$zza000$fabric-lifecycle-events-v1$a`, BANK]],
  ['warning', 'a library throws', [LIBRARY, EVENT, TICK]],
  ['warning', 'a library calls a shared package', ['org.shared.Json.parse', LIBRARY]],
  ['warning', "a library calls the game's Gson", ['com.google.gson.Gson.fromJson', LIBRARY]],
  ['warning', "a library's listener throws below the subject", [LIBRARY, EVENT, `${GAME_CLASS}.tick`, BANK]],
  ['warning', 'the subject dispatches to its addon', ['org.addon.Listener.accept', BANK, TICK]],
  ['warning', 'Carpet throws', ['carpet.helpers.Action.run', TICK]],
  ['indeterminate', 'the game throws below Carpet', [`${GAME_CLASS}.tick`, 'carpet.helpers.Action.run']],
  ['indeterminate', 'only a shared package is named', ['org.shared.Json.parse', 'java.lang.Thread.run']],
  ['indeterminate', 'only labfleet is named', [`${GAME_CLASS}.labfleet$tick`, 'dev.labfleet.component.Hooks.run']],
  [
    'indeterminate',
    'the subject only wraps the method that throws',
    [`${GAME_CLASS}.tick`, `${GAME_CLASS}.mixinextras$bridge$tick$7`, `${GAME_CLASS}.wrapOperation$zza000$bank$a`],
  ],
])('a stack trace gives %s when %s', (expected, _title, frames) => {
  expect(getResult(`${formatError('Error executing task on Server')}\n${formatTrace(...frames)}`)).toBe(expected);
});

const wrapInStderr = (text: string) => text.replaceAll(/^/gm, formatLine('INFO', '[STDERR]: ', 'Thread-1'));

test.each([
  ['a WARN record', `${formatLine('WARN', 'Could not save')}\n${formatTrace(BANK)}`],
  ['a cause', `${formatError('Failed')}\n${formatTrace(TICK)}\nCaused by: ${formatTrace(BANK)}\n\t... 3 more`],
  ['System.err', wrapInStderr(formatTrace(TICK, BANK))],
  ['a wrapped uncaught exception', `Exception in thread "Thread-1" ${wrapInStderr(formatTrace(BANK))}`],
  ['an unwrapped uncaught exception', `Exception in thread "Thread-1" ${formatTrace(BANK)}`],
  [
    'output after a harmless trace',
    `${formatError('Failed to request yggdrasil public key')}\n${formatTrace(TICK)}\n${formatTrace(BANK)}`,
  ],
  [
    'interleaved output',
    wrapInStderr(formatTrace(TICK, BANK)).replaceAll('\n', `\n${formatLine('INFO', '[STDOUT]: tick')}\n`),
  ],
])("finds the subject's trace in %s", (_title, text) => {
  const observed = expect.stringMatching(/^Error in mod bank: .*IllegalStateException: boom/);
  expect(evaluateGate(text)).toMatchObject({ status: 'fail', observed });
});

const SUPERCLASS = "Super class 'a.B' of X was not found in the hierarchy of target class 'a/C'";
const MISSING = 'as it is missing following references:';

test.each([
  ['fail', 'ERROR', `a.json:X from mod bank: ${SUPERCLASS}`],
  ['warning', 'ERROR', `a.json:X from mod library: ${SUPERCLASS}`],
  ['warning', 'ERROR', `Mixin apply for mod library failed a.json:X from mod library -> a.B\n${formatTrace(BANK)}`],
  ['fail', 'ERROR', 'Could not read accounts.mixins.json:X'],
  ['fail', 'WARN', '@Mixin target a.B was not found a.json:X from mod journal'],
  ['warning', 'WARN', '@Mixin target a.B was not found a.json:X from mod library'],
  ['warning', 'WARN', '@Mixin target net.minecraft.client.A was not found a.json:X from mod bank'],
  ['warning', 'WARN', '@Mixin target a.B was not found a.json:client.X from mod bank'],
  ['warning', 'ERROR', 'Block-attached entity at invalid position: BlockPos{x=1, y=2, z=3}'],
  ['fail', 'ERROR', '[Bank] Could not save'],
  ['fail', 'ERROR', 'Cannot instantiate com.acme.bank.Account'],
  ['fail', 'ERROR', 'Unknown sound bank:coin'],
  ['fail', 'ERROR', "Couldn't load advancements: [util:a, arena:b]"],
  ['warning', 'ERROR', "Couldn't load advancements: [util:a]"],
  ['fail', 'WARN', 'Found loot table element validation problem in {arena:a@minecraft:loot_table}: Unknown util:b'],
  ['warning', 'WARN', 'Found loot table element validation problem in {minecraft:loot_table/util:a}: Unknown arena:b'],
  ['fail', 'ERROR', 'Registry loading errors:\n> Errors in registry minecraft:a:\n>> Errors in element arena:b:'],
  ['fail', 'ERROR', `Couldn't load tag minecraft:tick ${MISSING} arena:tick`],
  ['fail', 'ERROR', `Couldn't load tag minecraft:tick ${MISSING} util:a (from file/001-0a1b2c3d-arena.labfleet.zip)`],
  ['warning', 'ERROR', `Couldn't load tag c:ores ${MISSING} bank:ore (from library)`],
  ['warning', 'ERROR', `Couldn't load tag util:compat ${MISSING} arena:hook`],
  ['warning', 'ERROR', "Couldn't parse data file 'util:compat' from 'util:recipe/compat.json': Unknown bank:coin"],
  ['warning', 'ERROR', `Failed to load function util:a\n${formatTrace(BANK)}`],
  ['indeterminate', 'ERROR', "Couldn't parse data file 'minecraft:stick' from 'minecraft:recipe/stick.json'"],
  ['fail', 'INFO', 'Command execution stopped due to limit (executed 65536 commands)'],
  ['warning', 'WARN', 'Error reading pack metadata, attempting fallback type'],
  ['warning', 'ERROR', `Failed to request yggdrasil public key\n${formatTrace(TICK)}`],
  ['warning', 'WARN', `Couldn't look up profile properties for a\n${formatTrace(BANK)}`],
  ['warning', 'WARN', `No update\n${formatTrace(BANK)}\nCaused by: java.net.UnknownHostException: a.invalid`],
  ['pass', 'WARN', '**** SERVER IS RUNNING IN OFFLINE/INSECURE MODE!'],
  ['pass', 'WARN', '[Bank] No config file; using defaults'],
  ['pass', 'INFO', `[Not Secure] [Rcon] ${formatError('[Bank] Could not save')}`],
  ['pass', 'INFO', 'Command execution stopped due to limit (executed 1 commands) was slain by Zombie'],
  ['pass', 'INFO', `[STDERR]: \tat ${BANK}(A.java:1) was slain by Zombie`],
])('gives %s for %s %j', (expected, level, message) => {
  expect(getResult(formatLine(level, message))).toBe(expected);
});

test("PackTest's INFO record fails the pack", () => {
  const line = formatLine('INFO', '\u001B[0;31mFailed to load function arena:tick\u001B[0m - Unknown command');
  expect(getResult(line, { mods: [buildMod('packtest', {})] })).toBe('fail');
});

test('the command limit is a warning if no subject can contain a function', () => {
  const line = formatLine('INFO', 'Command execution stopped due to limit (executed 65536 commands)');
  expect(getResult(line, { spec: { subject: ['bank.jar'] } })).toBe('warning');
});

test('by default, every mod and pack except Fabric API and Carpet is a subject', () => {
  const results = [LIBRARY, EVENT, 'carpet.A.b'].map((frame) =>
    getResult(`${formatError('Failed')}\n${formatTrace(frame)}`, { spec: { subject: undefined } }),
  );
  expect(results).toEqual(['fail', 'warning', 'warning']);
});

test('an unattributed error is a warning before play, and during play needs the suggested ignoreLogs entry', () => {
  const line = formatError('Update "check" failed after 31 ms');
  expect(getResult('', { boot: `${line}\n${STARTUP}` })).toBe('warning');
  const { status, observed } = evaluateGate(line);
  const ignoreLogs = JSON.parse(/`ignoreLogs: (.*)`/.exec(observed)![1]!);
  expect([status, ignoreLogs]).toEqual(['indeterminate', ['Update "check" failed after']]);
  expect(getResult(line, { spec: { ignoreLogs } })).toBe('pass');
});

test("ignoreLogs applies to a subject's exception, but not to a crash", () => {
  const results = ['Could not save', 'Encountered an unexpected exception'].map((message) =>
    getResult(`${formatError(message)}\n${formatTrace(BANK)}`, { spec: { ignoreLogs: ['boom'] } }),
  );
  expect(results).toEqual(['pass', 'fail']);
});

test("a stack trace before play is undecided if the Lock does not list a subject's packages", () => {
  const mods = [{ id: 'bank', name: 'bank.jar' }] as typeof MODS;
  const { status, observed } = evaluateGate('', {
    mods,
    boot: `${formatError('Failed')}\n${formatTrace(BANK)}\n${STARTUP}`,
  });
  expect([status, observed]).toEqual(['indeterminate', expect.stringContaining('`refresh`')]);
});

test('a crash fails unless only a mod that `subject` omits is responsible, and names that mod', () => {
  const text = `${formatError('Encountered an unexpected exception')}\n${formatTrace(LIBRARY, TICK)}`;
  const observed = expect.stringContaining('The crash is attributed to mod library.');
  const events = [buildExitedEvent('Crashed')];
  expect(evaluateGate(text, { events, spec: { subject: ['library'] } })).toMatchObject({ status: 'fail', observed });
  expect(evaluateGate(text, { events, spec: { subject: undefined } })).toMatchObject({ status: 'fail', observed });
  expect(evaluateGate(text, { events })).toMatchObject({
    status: 'indeterminate',
    observed: expect.stringContaining('mod library, which is not a subject.'),
  });
});

test('warnings are deduplicated and bounded', () => {
  const messages = Array.from({ length: 90 }, (_, index) => `[library] ${'x'.repeat(index % 30)} at ${index}`);
  const { warnings } = evaluateGate(messages.map(formatError).join('\n'));
  expect(warnings).toHaveLength(21);
  expect([warnings![0]!.message, warnings![20]!.message]).toEqual([
    expect.stringMatching(/^Error in mod library, .* \(3 times\)$/),
    '10 more warnings are in the console.',
  ]);
});

test('a `say` command with line breaks cannot forge a record', () => {
  const message = `hello\n${formatError('Encountered an unexpected exception')}\n${formatTrace(BANK)}`;
  const events = [['command', { command: `say ${message}` }] as EventTuple];
  expect(getResult(formatLine('INFO', `[Not Secure] [Rcon] ${message}`), { events })).toBe('pass');
});

test.each([
  '[12:00:00] [Server thread/LEVEL] (bank) MESSAGE',
  '\u001B[31m[12:00:00 LEVEL] [Server thread]: [bank]\u001B[m MESSAGE',
  '2026-01-02 12:00:00.123 [Server thread] LEVEL com.acme.bank.Account - MESSAGE',
])('attributes an error by its logger in the layout %j', (layout) => {
  const format = (level: string, message: string) => layout.replace('LEVEL', level).replace('MESSAGE', message);
  const boot = format('INFO', 'RCON running on 127.0.0.1:1');
  expect(['WARN', 'ERROR'].map((level) => getResult(format(level, 'Could not save'), { boot }))).toEqual([
    'pass',
    'fail',
  ]);
});

test.each(['', '[12:00:00] ', 'E | main | '])('never passes under a layout with the prefix %j', (prefix) => {
  const boot = `${formatLine('INFO', 'Loading 1 mod:', 'main')}\n${prefix}RCON running on 127.0.0.1:1`;
  const observed = expect.stringContaining('no readable level');
  expect(evaluateGate(`${prefix}Could not save`, { boot })).toMatchObject({ status: 'indeterminate', observed });
  expect(getResult(`${prefix}Could not save\n${formatTrace(BANK)}`, { boot })).toBe('fail');
});

test('never passes if INFO records are filtered out, or the layout changes during play', () => {
  expect(getResult('', { boot: formatLine('WARN', 'Offline mode') })).toBe('indeterminate');
  expect(getResult('[12:00:01] Could not save')).toBe('indeterminate');
});

describe.skipIf(!REFERENCE_DIRECTORY)('on recorded output', () => {
  test('a healthy run passes with no warning', () => {
    const [boot, ...play] = ['fabric-start', 'fake-player', 'fabric-stop'].map((name) =>
      readRealOutput(`console-26.2-${name}.log`),
    );
    const mods = [buildMod('skinrestorer', { mixinConfigs: ['skinrestorer.mixins.json'] })];
    expect(getResult(play.join('\n'), { boot, mods, spec: { subject: undefined } })).toBe('pass');
  });
});
