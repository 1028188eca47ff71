package dev.labfleet.smoke;

import com.mojang.brigadier.Command;
import com.mojang.brigadier.context.CommandContext;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import net.fabricmc.api.ModInitializer;
import net.fabricmc.fabric.api.command.v2.CommandRegistrationCallback;
import net.fabricmc.loader.api.FabricLoader;
import net.minecraft.commands.CommandSourceStack;
import net.minecraft.commands.Commands;
import net.minecraft.network.chat.Component;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Adds {@code smoke version} and {@code smoke sample}, and leaves evidence in the lab's audit folder. */
public final class SmokeMod implements ModInitializer {
  private static final Logger LOGGER = LoggerFactory.getLogger("smoke");

  private final Path auditDir = Path.of(System.getProperty("mcagent.auditDir", "audit"));
  private final String version =
      FabricLoader.getInstance().getModContainer("smoke").orElseThrow().getMetadata().getVersion().getFriendlyString();

  @Override
  public void onInitialize() {
    LOGGER.info("Smoke mod {} loaded", version);
    String lab = System.getProperty("mcagent.labName", "");
    String instance = System.getProperty("mcagent.labInstance", "");
    audit(
        "start.json",
        "{\"mod\":\"smoke\",\"version\":\"" + version + "\",\"lab\":\"" + lab + "\",\"instance\":\"" + instance + "\"}",
        StandardOpenOption.TRUNCATE_EXISTING);

    CommandRegistrationCallback.EVENT.register((dispatcher, buildContext, selection) ->
        dispatcher.register(Commands.literal("smoke")
            .then(Commands.literal("version").executes(context -> reply(context, "smoke " + version)))
            .then(Commands.literal("sample").executes(this::sample))));
  }

  private int sample(CommandContext<CommandSourceStack> context) {
    long tick = context.getSource().getLevel().getGameTime();
    audit("samples.jsonl", "{\"version\":\"" + version + "\",\"tick\":" + tick + "}", StandardOpenOption.APPEND);
    return reply(context, "Sampled at tick " + tick);
  }

  private static int reply(CommandContext<CommandSourceStack> context, String text) {
    context.getSource().sendSuccess(() -> Component.literal(text), false);
    return Command.SINGLE_SUCCESS;
  }

  private void audit(String file, String json, StandardOpenOption mode) {
    try {
      Files.createDirectories(auditDir);
      Files.writeString(auditDir.resolve(file), json + "\n", StandardOpenOption.CREATE, mode);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
