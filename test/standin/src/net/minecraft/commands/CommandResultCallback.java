package net.minecraft.commands;

@FunctionalInterface
public interface CommandResultCallback {
  void onResult(boolean success, int result);
}
