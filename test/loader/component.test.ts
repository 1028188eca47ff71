import { beforeAll, expect, test } from 'vitest';
import { buildJavaMod } from '../support/java-mods.ts';
import { buildLabManifest, useSharedSandbox, buildModsSpec } from '../support/sandbox.ts';
import { buildMixinMod } from './mixin-mods.ts';

const sandbox = useSharedSandbox();

const TICK_COUNTER = `ServerTickEvents.END_SERVER_TICK.register(server -> counter++);
  registerCommand("events", () -> String.valueOf(counter));
  registerHandler("throw", call -> { throw new IllegalStateException("Thrown by a command"); });`;

// The component also wraps `performPrefixedCommand`, after Mixin has transformed it.
const COMMAND_MIXIN = `@Mixin(net.minecraft.commands.Commands.class) abstract class GameMixin {
  @ModifyVariable(method = "performPrefixedCommand", at = @At("HEAD"), argsOnly = true)
  private String expandAlias(String command) { return command.equals("alias") ? "seed" : command; }
}`;

beforeAll(async () => {
  const jars = [
    await buildJavaMod(sandbox, 'counter', TICK_COUNTER),
    await buildMixinMod(sandbox, 'aliases', COMMAND_MIXIN),
  ];
  await sandbox.apply(buildLabManifest('one', { frozen: true, ...buildModsSpec(...jars) }));
});

test('the component attaches every hook under the real loader', async () => {
  const consoleText = await sandbox.runOrFail('logs', 'one');
  expect(consoleText).toContain('SpongePowered MIXIN Subsystem');
  const ready = (await sandbox.readEvents('one')).find(({ type }) => type === 'run.ready');
  expect(ready.data.componentErrors).toEqual([]);
});

test('a frozen lab starts at game time 0, and a mod sees one tick event for each game tick', async () => {
  const getCounts = async () => [
    await sandbox.runOrFail('exec', 'one', 'time query gametime'),
    await sandbox.runOrFail('exec', 'one', 'events'),
  ];
  expect(await getCounts()).toEqual([expect.stringMatching(/\b0\b/), '0']);
  await sandbox.runOrFail('step', 'one', '100');
  expect(await getCounts()).toEqual([expect.stringMatching(/\b100\b/), '100']);
});

test.each([
  ['seed', 0],
  ['kill @e[type=pig]', 1],
  ['scoreboard players get nobody absent', 1],
  ['throw', 1],
])('`exec %s` exits with %i', async (command, expectedCode) => {
  const { code, stdout, stderr } = await sandbox.run('exec', 'one', command);
  expect(code, stdout + stderr).toBe(expectedCode);
});

test("a mod's mixin still applies to a method that the component wraps", async () => {
  expect(await sandbox.runOrFail('exec', 'one', 'alias')).toMatch(/^Seed: /);
});
