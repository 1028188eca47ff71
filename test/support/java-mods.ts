import type { Sandbox } from './sandbox.ts';

const renderMainClass = (modId: string, body: string) => `package ${modId};
import net.fabricmc.fabric.api.command.v2.CommandRegistrationCallback;
import net.fabricmc.fabric.api.event.lifecycle.v1.ServerTickEvents;
import net.minecraft.commands.CommandSourceStack;
import net.minecraft.commands.Commands;
import net.minecraft.network.chat.Component;

public final class Main implements net.fabricmc.api.ModInitializer {
  static final org.slf4j.Logger LOGGER = org.slf4j.LoggerFactory.getLogger("${modId}");
  static int counter;

  static void registerHandler(String name, com.mojang.brigadier.Command<CommandSourceStack> handler) {
    CommandRegistrationCallback.EVENT.register(
        (dispatcher, context, selection) -> dispatcher.register(Commands.literal(name).executes(handler)));
  }

  static void registerCommand(String name, java.util.function.Supplier<String> computeReply) {
    registerHandler(name, call -> {
      String reply = computeReply.get();
      call.getSource().sendSuccess(() -> Component.literal(reply), false);
      return 1;
    });
  }

  @Override
  public void onInitialize() {
    ${body}
  }
}
`;

/** Builds `MOD_ID.jar` in the sandbox, with the Java statements `body` as its entry point. Returns the jar's path. */
export async function buildJavaMod(sandbox: Sandbox, modId: string, body: string) {
  const metadata = { schemaVersion: 1, id: modId, version: '1.0.0', entrypoints: { main: [`${modId}.Main`] } };
  await sandbox.write(`${modId}/src/main/java/${modId}/Main.java`, renderMainClass(modId, body));
  await sandbox.write(`${modId}/src/main/resources/fabric.mod.json`, JSON.stringify(metadata));
  await sandbox.runOrFail('build-mod', '--source', modId, '--out', `${modId}.jar`);
  return `${modId}.jar`;
}
