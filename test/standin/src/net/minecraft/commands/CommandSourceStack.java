package net.minecraft.commands;

import java.util.function.Supplier;
import net.minecraft.network.chat.Component;
import net.minecraft.server.MinecraftServer;
import net.minecraft.server.level.ServerLevel;

public abstract class CommandSourceStack {
  protected boolean silent;

  public abstract MinecraftServer getServer();

  public abstract ServerLevel getLevel();

  public abstract String getTextName();

  public abstract void sendSuccess(Supplier<Component> message, boolean broadcast);

  public abstract CommandSourceStack withCallback(CommandResultCallback callback);

  public abstract void sendSystemMessage(Component message);

  public void sendFailure(Component message) {
    sendSystemMessage(message);
  }
}
