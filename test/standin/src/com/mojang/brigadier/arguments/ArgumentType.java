package com.mojang.brigadier.arguments;

/** Describes an argument. The game does the parsing, so a mod cannot add a type of its own. */
public interface ArgumentType<T> {}
