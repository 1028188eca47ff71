package net.fabricmc.fabric.api.event.lifecycle.v1;

import java.util.ArrayList;
import java.util.List;
import net.fabricmc.fabric.api.event.Event;
import net.minecraft.server.MinecraftServer;
import standin.server.Hooks;

/** As in Fabric API, a lambda of this class calls the listeners, on every pass of the loop, also while frozen. */
public final class ServerTickEvents {
  public static final Event<StartTick> START_SERVER_TICK;
  public static final Event<EndTick> END_SERVER_TICK;

  static {
    var start = new ListEvent<StartTick>();
    var end = new ListEvent<EndTick>();
    Hooks.TICKING.add(server -> {
      for (StartTick listener : start.listeners) listener.onStartTick(server);
    });
    Hooks.TICKED.add(server -> {
      for (EndTick listener : end.listeners) listener.onEndTick(server);
    });
    START_SERVER_TICK = start;
    END_SERVER_TICK = end;
  }

  private ServerTickEvents() {}

  private static final class ListEvent<T> extends Event<T> {
    final List<T> listeners = new ArrayList<>();

    @Override
    public void register(T listener) {
      listeners.add(listener);
    }
  }

  @FunctionalInterface
  public interface StartTick {
    void onStartTick(MinecraftServer server);
  }

  @FunctionalInterface
  public interface EndTick {
    void onEndTick(MinecraftServer server);
  }
}
