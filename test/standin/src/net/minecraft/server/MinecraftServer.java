package net.minecraft.server;

import java.util.List;
import java.util.function.BooleanSupplier;
import net.minecraft.commands.CommandSourceStack;
import net.minecraft.commands.Commands;
import net.minecraft.server.level.ServerLevel;
import standin.server.TickRate;

public abstract class MinecraftServer {
  private final Commands commands = new Commands();

  /** Counts passes of the server loop, which go on while the game is frozen. */
  public abstract int getTickCount();

  public abstract ServerLevel overworld();

  public abstract CommandSourceStack createCommandSourceStack();

  public abstract ServerFunctionManager getFunctions();

  public abstract TickRate tickRateManager();

  public Iterable<ServerLevel> getAllLevels() {
    return List.of(overworld());
  }

  public Commands getCommands() {
    return commands;
  }

  /** One pass of the server loop. */
  public void tickServer(BooleanSupplier hasTimeLeft) {
    runPass();
  }

  protected abstract void runPass();
}
