package net.minecraft.server;

public abstract class ServerFunctionManager {
  /** Whether the next tick of the game runs the load tag. */
  protected boolean postReload;
}
