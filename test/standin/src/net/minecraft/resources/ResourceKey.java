package net.minecraft.resources;

public record ResourceKey(String identifier) {}
