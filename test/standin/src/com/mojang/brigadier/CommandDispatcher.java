package com.mojang.brigadier;

import com.mojang.brigadier.builder.LiteralArgumentBuilder;
import com.mojang.brigadier.tree.CommandNode;
import com.mojang.brigadier.tree.LiteralCommandNode;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;

/** Holds the commands that mods register. The game walks the tree itself. */
public class CommandDispatcher<S> {
  private final Map<String, LiteralCommandNode<S>> commands = new HashMap<>();

  public LiteralCommandNode<S> register(LiteralArgumentBuilder<S> command) {
    LiteralCommandNode<S> node = command.build();
    LiteralCommandNode<S> existing = commands.putIfAbsent(node.getName(), node);
    if (existing != null) existing.getChildren().addAll(node.getChildren());
    return node;
  }

  public CommandNode<S> findNode(Collection<String> path) {
    return commands.get(String.join(" ", path));
  }
}
