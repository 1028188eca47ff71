package net.minecraft.core;

public interface RegistryAccess {
  RegistryAccess EMPTY = new RegistryAccess() {};
}
