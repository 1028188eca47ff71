package com.mojang.brigadier.arguments;

import com.mojang.brigadier.context.CommandContext;

public class StringArgumentType implements ArgumentType<String> {
  public enum StringType {
    SINGLE_WORD,
    QUOTABLE_PHRASE,
    GREEDY_PHRASE
  }

  private final StringType type;

  private StringArgumentType(StringType type) {
    this.type = type;
  }

  public static StringArgumentType word() {
    return new StringArgumentType(StringType.SINGLE_WORD);
  }

  public static StringArgumentType string() {
    return new StringArgumentType(StringType.QUOTABLE_PHRASE);
  }

  public static StringArgumentType greedyString() {
    return new StringArgumentType(StringType.GREEDY_PHRASE);
  }

  public static String getString(CommandContext<?> context, String name) {
    return context.getArgument(name, String.class);
  }

  public StringType getType() {
    return type;
  }
}
