package com.mojang.brigadier.tree;

import com.mojang.brigadier.Command;
import com.mojang.brigadier.arguments.ArgumentType;
import java.util.Collection;

public class ArgumentCommandNode<S, T> extends CommandNode<S> {
  private final ArgumentType<T> type;

  public ArgumentCommandNode(
      String name, ArgumentType<T> type, Command<S> command, Collection<CommandNode<S>> children) {
    super(name, command, children);
    this.type = type;
  }

  public ArgumentType<T> getType() {
    return type;
  }
}
