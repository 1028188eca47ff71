package net.minecraft.commands;

import com.mojang.brigadier.arguments.ArgumentType;
import com.mojang.brigadier.builder.LiteralArgumentBuilder;
import com.mojang.brigadier.builder.RequiredArgumentBuilder;
import standin.command.Dispatcher;
import standin.command.Source;

public final class Commands {
  public enum CommandSelection {
    ALL,
    DEDICATED,
    INTEGRATED
  }

  public void performPrefixedCommand(CommandSourceStack source, String command) {
    Dispatcher.execute(command, (Source) source);
  }

  public static LiteralArgumentBuilder<CommandSourceStack> literal(String name) {
    return LiteralArgumentBuilder.literal(name);
  }

  public static <T> RequiredArgumentBuilder<CommandSourceStack, T> argument(String name, ArgumentType<T> type) {
    return RequiredArgumentBuilder.argument(name, type);
  }
}
