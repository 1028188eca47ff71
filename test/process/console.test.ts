import { beforeAll, expect, test } from 'vitest';
import { CommandBatcher } from '../../controller/minecraft/command-batcher.ts';
import { buildJavaMod } from '../support/java-mods.ts';
import { connectToSandbox } from '../support/environments.ts';
import { readAttemptEvidence, runPlaytest } from '../support/playtests.ts';
import { buildLabManifest, USES_REAL_GAME, useSharedSandbox, buildModsSpec } from '../support/sandbox.ts';
import { buildMinimalPlaytest } from '../support/subjects.ts';

const sandbox = useSharedSandbox();

const SUBJECT_SOURCE = `
  registerCommand("logged", () -> { LOGGER.error("Could not save", new NullPointerException("account")); return "done"; });
  registerCommand("printed", () -> { new IllegalStateException("printed").printStackTrace(); return "done"; });
  registerCommand("uncaught", () -> {
    var thread = new Thread(() -> { throw new IllegalStateException("uncaught"); });
    thread.start();
    try { thread.join(); } catch (InterruptedException interrupted) { return "interrupted"; }
    return "done";
  });
  registerCommand("unlinked", () -> { throw new NoSuchMethodError("account"); });
  registerCommand("unattributed", () -> { LOGGER.error("Update check failed"); return "done"; });
  registerCommand("harmless", () -> {
    LOGGER.warn("No config file; using defaults");
    LOGGER.warn("Error reading pack metadata, attempting fallback type");
    LOGGER.info("[Doors] the safe door is 2");
    return "done";
  });`;

const PACKS = [
  { name: 'loop', files: { 'data/loop/function/recurse.mcfunction': 'function loop:recurse\n' } },
  { name: 'library', files: { 'data/library/tags/function/compat.json': '{ "values": ["absent:hook"] }' } },
];

let mods: object;
beforeAll(async () => {
  mods = buildModsSpec(await buildJavaMod(sandbox, 'bank', SUBJECT_SOURCE));
});

/** Runs each command in a separate scenario, and returns the `noExceptions` gate of each scenario. */
async function playCommands(name: string, labSpec: object, commands: string[], spec: object = {}) {
  const scenarios = commands.map((run, index) => ({ name: `s${index}`, steps: [{ run }, { step: 1 }] }));
  await runPlaytest(
    sandbox,
    buildLabManifest(name, { ...mods, ...labSpec }),
    buildMinimalPlaytest(name, { lab: name, scenarios, ...spec }),
  );
  const { plays } = await readAttemptEvidence(sandbox, name);
  return plays.map(({ gates }) => gates.find(({ gate }) => gate === 'noExceptions'));
}

const expectGate = (status: string, observed: RegExp) => ({ status, observed: expect.stringMatching(observed) });

test("a subject's stack traces and unbounded recursion fail, and an unattributed error is indeterminate", async () => {
  const commands = ['logged', 'printed', 'uncaught', 'function loop:recurse', 'unattributed'];
  expect(await playCommands('errors', { datapacks: PACKS }, commands, { subject: ['bank', 'loop'] })).toMatchObject([
    expectGate('fail', /^Error in mod bank: Could not save .*NullPointerException: account/),
    expectGate('fail', /^Error in mod bank: .*IllegalStateException: printed/),
    expectGate('fail', /^Error in mod bank: .*IllegalStateException: uncaught/),
    expectGate('fail', /^Error in data pack loop: Command execution stopped due to limit/),
    expectGate('indeterminate', /`ignoreLogs: \["Update check failed"\]`/),
  ]);
});

test("another pack's error, an ignored error and warnings pass, and only `say` is chat", async () => {
  const steps = [
    { run: 'harmless' },
    { run: 'unattributed' },
    { run: 'say hi' },
    { step: 1 },
    { observe: { chat: true } },
  ];
  const spec = { lab: 'healthy', subject: ['bank'], ignoreLogs: ['Update check'], scenarios: [{ name: 'a', steps }] };
  const result = await runPlaytest(
    sandbox,
    buildLabManifest('healthy', { ...mods, datapacks: PACKS }),
    buildMinimalPlaytest('healthy', spec),
  );
  expect(result, result.message).toMatchObject({ code: 0, verdict: 'Passed' });

  const { plays, filterByType } = await readAttemptEvidence(sandbox, 'healthy');
  expect(plays[0]!.gates.find(({ gate }) => gate === 'noExceptions')?.warnings).toMatchObject([
    { message: expect.stringMatching(/data pack library.*, which is not a subject: Couldn't load tag library:compat/) },
    { message: expect.stringContaining('Error reading pack metadata') },
  ]);
  const observed = JSON.stringify([...filterByType('step'), ...filterByType('observation')]);
  expect(observed).toContain('[Rcon] hi');
  expect(observed).not.toContain('safe door');
});

test.skipIf(USES_REAL_GAME).each([
  ['coloured', '\u001B[33m[%d %level] [%t]: [Minecraft]\u001B[m %msg', 'pass'],
  ['no-level', '[%d] %msg', 'indeterminate'],
])('a lab becomes Ready under the %s log layout, and a stack trace still fails', async (name, pattern, expected) => {
  const jvmArgs = ['-XX:TieredStopAtLevel=1', `-Dstandin.logPattern=${pattern}`];
  expect(await playCommands(name, { jvmArgs }, ['harmless', 'logged'])).toMatchObject([
    { status: expected },
    expectGate('fail', /^Error in mod bank: /),
  ]);
});

test('a command that throws in a batch does not affect the others', { tags: 'slow' }, async () => {
  await sandbox.apply(buildLabManifest('batch', mods));
  await using labfleet = await connectToSandbox(sandbox);
  using lab = await labfleet.openLab('batch');
  // The sidecar removes the trailer of a single reply, from which the batcher detects the component.
  const batcher = new CommandBatcher({
    exec: async (command) => (command === 'list' ? '\u001E1 0 0' : (await lab.runCommand(command)).output),
  });
  await batcher.exec('list');
  const commands = ['harmless', 'unlinked', '/execute if entity @e[type=tnt]'];
  expect(await Promise.all(commands.map((command) => batcher.exec(command)))).toMatchObject([
    { reply: 'done', counts: { successCount: 1, failureMessageCount: 0 } },
    { reply: 'Error executing: unlinked (java.lang.NoSuchMethodError: account)' },
    { reply: 'Test failed', counts: { successCount: 0, failureMessageCount: 1 } },
  ]);
});
