package com.mojang.brigadier.builder;

import com.mojang.brigadier.Command;
import com.mojang.brigadier.tree.CommandNode;
import java.util.ArrayList;
import java.util.List;

public abstract class ArgumentBuilder<S, T extends ArgumentBuilder<S, T>> {
  final List<CommandNode<S>> children = new ArrayList<>();
  Command<S> command;

  public T then(ArgumentBuilder<S, ?> argument) {
    children.add(argument.build());
    return getThis();
  }

  public T executes(Command<S> command) {
    this.command = command;
    return getThis();
  }

  public abstract CommandNode<S> build();

  protected abstract T getThis();
}
