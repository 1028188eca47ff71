import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseChatMessage, parseLine } from './console-lines.ts';
import { ConsoleWatcher } from './console.ts';
import { readRealOutput, REFERENCE_DIRECTORY } from '../../test/fixtures/minecraft.ts';

const formatLogLine = (level: string, message: string, thread = 'Server thread') =>
  `[12:00:00] [${thread}/${level}]: ${message}`;
const CRASH = formatLogLine('ERROR', 'Encountered an unexpected exception');
const FAILED_START = formatLogLine('ERROR', 'Failed to start the minecraft server', 'main');
const STOPPED = { code: 0, stopRequested: true };

function createWatcher(...lines: string[]) {
  const watcher = new ConsoleWatcher();
  for (const line of lines.flatMap((text) => text.split('\n'))) watcher.push(line);
  return watcher;
}

const diagnoseLines = (code: number | undefined, ...lines: string[]) =>
  createWatcher(...lines).diagnoseTermination({ code, stopRequested: false });

it.each([
  ['[01:02:03] [RCON Client /127.0.0.1 #11/INFO]: bye\r', 'RCON Client /127.0.0.1 #11', 'INFO', 'bye'],
  ['[01:02:03] [ERROR] [FabricLoader/]: a/INFO]: b', 'FabricLoader/', 'ERROR', 'a/INFO]: b'],
  ['[01:02:03] [main/INFO]: [x/ERROR]: y', 'main', 'INFO', '[x/ERROR]: y'],
])('parses %j', (line, thread, level, message) => {
  expect(parseLine(line)).toEqual({ thread, level, message });
});

describe.each([
  '[01:02:03] [main/LEVEL]: ',
  '[01:02:03] [main/LEVEL] (Minecraft) ',
  '\u001B[34m[01:02:03]\u001B[m \u001B[32m[main/LEVEL]\u001B[m \u001B[36m(Minecraft)\u001B[m \u001B[0m',
  '\u001B[33m[01:02:03 LEVEL] [main]: [MinecraftServer]\u001B[m ',
  '[02Jan2026 01:02:03.456] [main/LEVEL] [net.minecraft.server.Main/]: ',
  '[2026-01-02 01:02:03] [main/LEVEL]: ',
  '[01:02:03 LEVEL]: ',
  '[main/LEVEL]: ',
  '01:02:03.456 [main] LEVEL  net.minecraft.server.Main - ',
  '2026-01-02T01:02:03,456Z LEVEL [main] Minecraft: ',
])('the layout %j', (layout) => {
  const prefix = layout.replace('LEVEL', 'INFO');

  it('is parsed into a level and a message', () => {
    expect(parseLine(`${layout.replace('LEVEL', 'ERROR')}a: b`)).toMatchObject({ level: 'ERROR', message: 'a: b' });
  });

  it('distinguishes chat from a logger and from an error', () => {
    const chat = `[Rcon] ${CRASH}`;
    expect(parseLine(`${prefix}[Not Secure] ${chat}`)?.level).toBe('INFO');
    expect(parseChatMessage(`${prefix}[Not Secure] ${chat}`)).toBe(chat);
    expect(parseChatMessage(`${prefix}[Doors] the safe door is 2`)).toBeUndefined();
  });
});

it.each(['', '[01:02:03] ', '\u001B[33m[01:02:03 INFO] [main]: [FabricLoader]\u001B[m '])(
  'reads the mod listing and the RCON message after the prefix %j',
  (prefix) => {
    const watcher = createWatcher(`${prefix}Loading 1 mod:\n\t- aa 1\u001B[m`, `${prefix}RCON running on 127.0.0.1:1`);
    expect([watcher.loadedMods, watcher.rconListening]).toEqual([[{ id: 'aa', version: '1' }], true]);
  },
);

it.each([
  'Error parsing or using Mixin config aa.mixins.json for mod aa',
  'Non-unique Mixin config name a.json used by the mods aa and bb',
  'Failed to read classTweaker file from mod aa',
])('names the mod that the loader rejects with "%s"', (loaderError) => {
  const head = formatLogLine('ERROR', 'Uncaught exception in thread "main"', 'main');
  expect(diagnoseLines(1, head, `java.lang.RuntimeException: ${loaderError}`, 'Caused by: a.B: invalid')).toMatchObject(
    {
      reason: 'InvalidMod',
      message: expect.stringContaining(loaderError),
    },
  );
});

it('round-trips any record, even if its message contains a record prefix', async () => {
  const message = fc.string({ unit: fc.constantFrom('[12:00:00] ', '[main/ERROR]: ', ']', '/', ' ', 'é界', '\u2028') });
  const thread = fc.stringMatching(/^[\w #/.-]{1,40}$/);
  const record = fc.record({ thread, level: fc.constantFrom('INFO', 'WARN', 'ERROR'), message });
  const property = fc.property(record, fc.constantFrom('', '\r'), (expected, end) => {
    expect(parseLine(`[01:02:03] [${expected.thread}/${expected.level}]: ${expected.message}${end}`)).toEqual(expected);
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

describe('ConsoleWatcher', () => {
  it('detects the RCON startup and failure messages', () => {
    expect(createWatcher(formatLogLine('INFO', 'Done (0.7s)! For help, type "help"')).rconListening).toBe(false);
    expect(createWatcher(formatLogLine('INFO', 'RCON running on 127.0.0.1:25575')).rconListening).toBe(true);
    expect(createWatcher(formatLogLine('WARN', 'Unable to initialise RCON on 127.0.0.1:1')).rconFailure).toContain(
      '127.0.0.1:1',
    );
  });

  it('returns the top-level entries of the first mod list, once it is complete', () => {
    const listing = formatLogLine('INFO', 'Loading 3 mods:\n\t- aa 1 beta\n\t   \\-- inner 2\n\t- java 25', 'main');
    expect(createWatcher(listing).loadedMods).toBeUndefined();
    expect(createWatcher(listing, formatLogLine('INFO', 'Loading 1 mod:\n\t- forged 1', 'main')).loadedMods).toEqual([
      { id: 'aa', version: '1 beta' },
      { id: 'java', version: '25' },
    ]);
  });

  it.each<[string, number | undefined, ...string[]]>([
    [
      'PortConflict',
      0,
      formatLogLine('WARN', '**** FAILED TO BIND TO PORT!'),
      CRASH,
      'java.lang.IllegalStateException: Failed',
    ],
    [
      'DatapackFailed',
      0,
      formatLogLine('WARN', "Failed to load datapacks, can't proceed with server load. You can", 'main'),
    ],
    ['WorldUnreadable', 0, formatLogLine('INFO', 'This world was created by an incompatible version.', 'main')],
    [
      'WorldUnreadable',
      0,
      formatLogLine('ERROR', 'Failed to load world data. World files may be corrupted. Shutting down.'),
    ],
    ['WorldLocked', 0, FAILED_START, 'a.Lock: session.lock: already locked (possibly by other Minecraft instance?)'],
    ['EntrypointFailed', 0, FAILED_START, "java.lang.RuntimeException: Could not execute entrypoint stage 'main'"],
    [
      'Watchdog',
      1,
      formatLogLine('ERROR', 'A single server tick took 60.00 seconds (should be max 0.05)', 'Server Watchdog'),
    ],
    ['OutOfMemory', 0, CRASH, 'java.lang.OutOfMemoryError: Java heap space'],
    ['OutOfMemory', 3, formatLogLine('INFO', 'hi'), 'Terminating due to java.lang.OutOfMemoryError: Java heap space'],
    ['JavaTooOld', 1, 'Error: LinkageError occurred', '\tjava.lang.UnsupportedClassVersionError: a/B has been'],
    ['Crashed', 1, 'Unrecognized option: -nope'],
    ['Killed', 137, formatLogLine('INFO', 'hi')],
    ['Killed', undefined],
    ['Exited', 0, formatLogLine('INFO', 'Stopping server')],
  ])('diagnoses %s after exit code %s', (reason, code, ...lines) => {
    expect(diagnoseLines(code, ...lines)?.reason).toBe(reason);
  });

  it('quotes the root cause of the first crash, even when a stop was requested', () => {
    const cause = 'Caused by: java.lang.IllegalStateException: boom';
    const later = [formatLogLine('ERROR', 'Harmless'), 'java.lang.OutOfMemoryError: caught'];
    expect(
      createWatcher(CRASH, 'a.Reported: Ticking', '\tat a.B.c(B.java:1)', cause, ...later).diagnoseTermination(STOPPED),
    ).toEqual({
      reason: 'Crashed',
      message: 'The server crashed: java.lang.IllegalStateException: boom',
      lines: [CRASH, cause],
    });
  });

  it('treats a requested stop as clean only for exit codes 0 and 143', () => {
    const reasons = [0, 143, 137, 1].map(
      (code) => createWatcher().diagnoseTermination({ code, stopRequested: true })?.reason,
    );
    expect(reasons).toEqual([undefined, undefined, 'Killed', 'Crashed']);
  });

  it('ignores chat, printed output and non-fatal errors', () => {
    const lines = [
      formatLogLine('INFO', `<Steve> ${CRASH}`),
      formatLogLine('INFO', '[Not Secure] [Rcon] RCON running on 0.0.0.0:1'),
      formatLogLine('INFO', 'You need to agree to the EULA in order to run the server. was slain by Zombie'),
      formatLogLine(
        'INFO',
        '[STDOUT]: Encountered an unexpected exception\njava.lang.OutOfMemoryError: Java heap space',
      ),
      formatLogLine('ERROR', '[STDERR]: Mixin apply for mod aa failed x'),
      formatLogLine(
        'ERROR',
        'Failed to request yggdrasil public key\njava.net.UnknownHostException: x',
        'Yggdrasil Key Fetcher',
      ),
    ];
    expect([createWatcher(...lines).diagnoseTermination(STOPPED), createWatcher(...lines).rconListening]).toEqual([
      undefined,
      false,
    ]);
  });

  it('limits the number and the length of quoted lines for any output', () => {
    const start = fc.constantFrom(
      CRASH,
      formatLogLine('ERROR', ''),
      'a.B: java.lang.OutOfMemoryError ',
      '\t- ',
      'x'.repeat(5000),
    );
    const line = fc
      .tuple(start, fc.oneof(fc.constant(''), fc.string({ unit: 'binary' })))
      .map((parts) => parts.join(''));
    const property = fc.property(fc.array(line, { size: 'medium' }), async (printed) => {
      const { lines } = diagnoseLines(1, ...printed)!;
      expect(lines.length).toBeLessThanOrEqual(6);
      expect(lines.filter((quoted) => quoted.length > 1000)).toEqual([]);
    });
    return fc.assert(property, { seed: 1 });
  });
});

describe.skipIf(!REFERENCE_DIRECTORY)('on recorded output', () => {
  it.each([
    ['eula-refused', 0, 'EulaRefused', 'agree to the EULA'],
    ['java21', 1, 'JavaTooOld', 'class file version 69.0'],
    ['missing-dependency', 1, 'MissingDependency', 'version 0.100.4 or later of fabric-api'],
  ])('diagnoses %s', (name, code, reason, detail) => {
    const message = expect.stringContaining(detail);
    expect(diagnoseLines(code, readRealOutput(`console-26.2-${name}.log`))).toMatchObject({ reason, message });
  });

  it.each([
    ['comment', 'InvalidMod', 'mods/a.jar'],
    ['corrupt', 'InvalidMod', 'mods/a.jar'],
    ['mismatch', 'IncompatibleMods', 'any 1.21.x version'],
    ['breaks', 'IncompatibleMods', 'is incompatible with'],
    ['entry', 'EntrypointFailed', 'IllegalStateException: boom'],
    ['mixin', 'MixinFailed', 'aa.mixins.json:Bad'],
  ])("diagnoses the loader's case %s", (name, reason, detail) => {
    const runs = readRealOutput('loader-0.19.3-standin-runs.log').split('##### case: ');
    const diagnosis = diagnoseLines(
      1,
      runs.find((run) => run.startsWith(name))!,
    );
    expect([diagnosis?.reason, diagnosis?.lines.join()]).toEqual([reason, expect.stringContaining(detail)]);
  });

  it('reports no diagnosis for a healthy run', () => {
    const run = ['fabric-start', 'fake-player', 'fabric-stop'].map((name) =>
      readRealOutput(`console-26.2-${name}.log`),
    );
    const watcher = createWatcher(...run);
    expect([watcher.rconListening, watcher.diagnoseTermination(STOPPED)]).toEqual([true, undefined]);
    expect(watcher.loadedMods?.map(({ id }) => id)).toEqual(['fabricloader', 'java', 'minecraft', 'skinrestorer']);
  });
});
