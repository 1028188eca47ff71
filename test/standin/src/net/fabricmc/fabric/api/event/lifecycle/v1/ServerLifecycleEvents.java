package net.fabricmc.fabric.api.event.lifecycle.v1;

import net.fabricmc.fabric.api.event.Event;
import net.minecraft.server.MinecraftServer;
import standin.server.Hooks;

public final class ServerLifecycleEvents {
  public static final Event<ServerStarted> SERVER_STARTED = new Event<>() {
    @Override
    public void register(ServerStarted listener) {
      Hooks.STARTED.add(listener::onServerStarted);
    }
  };

  public static final Event<BeforeSave> BEFORE_SAVE = new Event<>() {
    @Override
    public void register(BeforeSave listener) {
      Hooks.SAVING.add(server -> listener.onBeforeSave(server, true, false));
    }
  };

  public static final Event<ServerStopping> SERVER_STOPPING = new Event<>() {
    @Override
    public void register(ServerStopping listener) {
      Hooks.STOPPING.add(listener::onServerStopping);
    }
  };

  private ServerLifecycleEvents() {}

  @FunctionalInterface
  public interface ServerStarted {
    void onServerStarted(MinecraftServer server);
  }

  @FunctionalInterface
  public interface BeforeSave {
    void onBeforeSave(MinecraftServer server, boolean flush, boolean force);
  }

  @FunctionalInterface
  public interface ServerStopping {
    void onServerStopping(MinecraftServer server);
  }
}
