package com.mojang.brigadier.tree;

import com.mojang.brigadier.Command;
import java.util.Collection;

public abstract class CommandNode<S> {
  private final String name;
  private final Command<S> command;
  private final Collection<CommandNode<S>> children;

  CommandNode(String name, Command<S> command, Collection<CommandNode<S>> children) {
    this.name = name;
    this.command = command;
    this.children = children;
  }

  public String getName() {
    return name;
  }

  public Command<S> getCommand() {
    return command;
  }

  public Collection<CommandNode<S>> getChildren() {
    return children;
  }
}
