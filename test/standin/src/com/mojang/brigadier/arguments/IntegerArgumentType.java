package com.mojang.brigadier.arguments;

import com.mojang.brigadier.context.CommandContext;

public class IntegerArgumentType implements ArgumentType<Integer> {
  private final int minimum;

  private IntegerArgumentType(int minimum) {
    this.minimum = minimum;
  }

  public static IntegerArgumentType integer() {
    return integer(Integer.MIN_VALUE);
  }

  public static IntegerArgumentType integer(int minimum) {
    return new IntegerArgumentType(minimum);
  }

  public static int getInteger(CommandContext<?> context, String name) {
    return context.getArgument(name, Integer.class);
  }

  public int getMinimum() {
    return minimum;
  }
}
