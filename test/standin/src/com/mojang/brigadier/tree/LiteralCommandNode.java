package com.mojang.brigadier.tree;

import com.mojang.brigadier.Command;
import java.util.Collection;

public class LiteralCommandNode<S> extends CommandNode<S> {
  public LiteralCommandNode(String literal, Command<S> command, Collection<CommandNode<S>> children) {
    super(literal, command, children);
  }
}
