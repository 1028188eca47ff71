package net.fabricmc.api;

@FunctionalInterface
public interface ModInitializer {
  void onInitialize();
}
