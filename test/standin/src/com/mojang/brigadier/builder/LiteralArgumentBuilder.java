package com.mojang.brigadier.builder;

import com.mojang.brigadier.tree.LiteralCommandNode;

public class LiteralArgumentBuilder<S> extends ArgumentBuilder<S, LiteralArgumentBuilder<S>> {
  private final String literal;

  private LiteralArgumentBuilder(String literal) {
    this.literal = literal;
  }

  public static <S> LiteralArgumentBuilder<S> literal(String literal) {
    return new LiteralArgumentBuilder<>(literal);
  }

  @Override
  public LiteralCommandNode<S> build() {
    return new LiteralCommandNode<>(literal, command, children);
  }

  @Override
  protected LiteralArgumentBuilder<S> getThis() {
    return this;
  }
}
