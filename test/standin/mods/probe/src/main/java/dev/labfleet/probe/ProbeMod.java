package dev.labfleet.probe;

import com.mojang.brigadier.Command;
import com.mojang.brigadier.arguments.StringArgumentType;
import com.mojang.brigadier.builder.LiteralArgumentBuilder;
import com.mojang.brigadier.context.CommandContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import net.fabricmc.api.ModInitializer;
import net.fabricmc.fabric.api.command.v2.CommandRegistrationCallback;
import net.fabricmc.fabric.api.event.lifecycle.v1.ServerLifecycleEvents;
import net.fabricmc.fabric.api.event.lifecycle.v1.ServerTickEvents;
import net.minecraft.commands.CommandSourceStack;
import net.minecraft.commands.Commands;
import net.minecraft.network.chat.Component;
import net.minecraft.server.MinecraftServer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Injects faults on request, to test a lab's failure handling. */
public final class ProbeMod implements ModInitializer {
  private static final Logger LOGGER = LoggerFactory.getLogger("probe");

  private final Integer crashAtTick = Integer.getInteger("probe.crashAtTick");
  private long startTime;
  private Runnable onNextTick;

  /** What a command does with its argument. It returns the reply. */
  private interface Probe {
    String run(String argument) throws Exception;
  }

  @Override
  public void onInitialize() {
    if (Boolean.getBoolean("probe.failOnLoad")) throw new IllegalStateException("The probe was asked to fail on load");
    CommandRegistrationCallback.EVENT.register((dispatcher, context, selection) -> dispatcher.register(commands()));
    ServerLifecycleEvents.SERVER_STARTED.register(this::onServerStarted);
    ServerTickEvents.END_SERVER_TICK.register(this::onTick);
  }

  private void onServerStarted(MinecraftServer server) {
    startTime = server.overworld().getGameTime();
    // Registered only now, so that the save during startup is not delayed.
    Integer saveMillis = Integer.getInteger("probe.slowSaveMs");
    if (saveMillis != null) ServerLifecycleEvents.BEFORE_SAVE.register((saving, flush, force) -> sleep(saveMillis));
  }

  private void onTick(MinecraftServer server) {
    if (crashAtTick != null && server.overworld().getGameTime() - startTime >= crashAtTick) crash();
    if (onNextTick != null) onNextTick.run();
  }

  private LiteralArgumentBuilder<CommandSourceStack> commands() {
    return Commands.literal("probe")
        .then(Commands.literal("crash").executes(context -> runOnNextTick(context, ProbeMod::crash)))
        .then(Commands.literal("oom").executes(context -> runOnNextTick(context, ProbeMod::exhaustHeap)))
        .then(command("reply", length -> "0123456789".repeat(Integer.parseInt(length) / 10 + 1)
            .substring(0, Integer.parseInt(length))))
        .then(command("log", ProbeMod::log))
        .then(command("sleep", millis -> sleep(Integer.parseInt(millis))))
        .then(command("property", name -> System.getProperty(name, "")))
        .then(command("read", path -> Files.readString(Path.of(path))))
        .then(command("write", ProbeMod::write))
        .then(command("link", ProbeMod::link));
  }

  private static LiteralArgumentBuilder<CommandSourceStack> command(String name, Probe probe) {
    var text = Commands.argument("text", StringArgumentType.greedyString());
    return Commands.literal(name).then(text.executes(context -> {
      try {
        return reply(context, probe.run(StringArgumentType.getString(context, "text")));
      } catch (Exception failure) {
        return reply(context, "failed: " + failure);
      }
    }));
  }

  private int runOnNextTick(CommandContext<CommandSourceStack> context, Runnable action) {
    onNextTick = action;
    return reply(context, "ok");
  }

  private static int reply(CommandContext<CommandSourceStack> context, String text) {
    context.getSource().sendSuccess(() -> Component.literal(text), false);
    return Command.SINGLE_SUCCESS;
  }

  private static String log(String text) {
    LOGGER.info(text);
    return "ok";
  }

  private static String write(String pathAndText) throws IOException {
    String[] parts = pathAndText.split(" ", 2);
    Files.writeString(Path.of(parts[0]), parts[1]);
    return "ok";
  }

  private static String link(String pathAndTarget) throws IOException {
    String[] parts = pathAndTarget.split(" ", 2);
    Files.createSymbolicLink(Path.of(parts[0]), Path.of(parts[1]));
    return "ok";
  }

  private static String sleep(int millis) {
    try {
      Thread.sleep(millis);
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
    }
    return "ok";
  }

  private static void crash() {
    throw new IllegalStateException("The probe was asked to crash");
  }

  /** Asks for 16 GiB at once, so that a smaller heap fails without using the machine's memory. */
  private static void exhaustHeap() {
    var allocations = new ArrayList<long[]>();
    while (true) allocations.add(new long[Integer.MAX_VALUE - 8]);
  }
}
