package standin.command;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import net.minecraft.commands.CommandResultCallback;
import net.minecraft.commands.CommandSourceStack;
import net.minecraft.network.chat.Component;
import net.minecraft.server.MinecraftServer;
import net.minecraft.server.level.ServerLevel;
import standin.common.Log;
import standin.entity.Entity;
import standin.entity.Player;
import standin.server.Server;
import standin.world.Rotation;
import standin.world.Vec3;
import standin.world.World;

/** A command source: its entity, position, message sink and result callback. Modifiers return a copy. */
public final class Source extends CommandSourceStack implements Cloneable {
  public final Server server;
  public final World world;
  public Vec3 position;
  public Rotation rotation = Rotation.SOUTH;
  /** Null for the console, RCON and the server's own functions. */
  Entity entity;

  private final String name;
  /** Null sends messages to the log. */
  private final StringBuffer replies;
  private List<CommandResultCallback> listeners = List.of();

  private Source(Server server, String name, StringBuffer replies) {
    this.server = server;
    this.world = server.world;
    this.position = world.generator.spawn();
    this.name = name;
    this.replies = replies;
  }

  public static Source console(Server server) {
    return new Source(server, "Server", null);
  }

  public static Source rcon(Server server, StringBuffer replies) {
    return new Source(server, "Rcon", replies);
  }

  Source as(Entity executor) {
    Source copy = copy();
    copy.entity = executor;
    return copy;
  }

  Source at(Vec3 newPosition, Rotation facing) {
    Source copy = copy();
    copy.position = newPosition;
    copy.rotation = facing;
    return copy;
  }

  /** The newest callback runs first, so {@code return run execute store} stores before it returns. */
  Source withMessageSink(CommandResultCallback listener) {
    Source copy = copy();
    copy.listeners = new ArrayList<>(listeners);
    copy.listeners.addFirst(listener);
    return copy;
  }

  /** Commands in a function print nothing, and their results are not the caller's. */
  public Source insideFunction() {
    Source copy = copy();
    copy.silent = true;
    copy.listeners = List.of();
    return copy;
  }

  private Source copy() {
    try {
      return (Source) clone();
    } catch (CloneNotSupportedException impossible) {
      throw new AssertionError(impossible);
    }
  }

  Entity entity() {
    if (entity == null) throw new Failure("An entity is required to run this command here");
    return entity;
  }

  Player player() {
    if (entity instanceof Player player) return player;
    throw new Failure("A player is required to run this command here");
  }

  void report(boolean success, int result) {
    for (CommandResultCallback listener : listeners) listener.onResult(success, result);
  }

  /** Sends a message. RCON concatenates messages without a separator. */
  void sendMessage(String message) {
    if (silent) return;
    if (replies == null) Log.info(message);
    else replies.append(message);
  }

  /** Answers a query, and returns its result. */
  int reply(String message, int result) {
    sendMessage(message);
    return result;
  }

  /** Sends a success message, broadcasts it to operators, and returns the command's result. */
  int confirmChange(String message, int result) {
    boolean broadcast = !silent && replies != null && server.settings.flag("broadcast-rcon-to-ops");
    if (broadcast) Log.info("[" + getTextName() + ": " + message + "]");
    return reply(message, result);
  }

  @Override
  public void sendSuccess(Supplier<Component> message, boolean broadcast) {
    if (broadcast) confirmChange(message.get().getString(), 1);
    else sendMessage(message.get().getString());
  }

  @Override
  public void sendSystemMessage(Component message) {
    sendMessage(message.getString());
  }

  @Override
  public CommandSourceStack withCallback(CommandResultCallback callback) {
    Source copy = copy();
    copy.listeners = List.of(callback);
    return copy;
  }

  @Override
  public MinecraftServer getServer() {
    return server;
  }

  @Override
  public ServerLevel getLevel() {
    return world;
  }

  @Override
  public String getTextName() {
    return entity == null ? name : entity.name();
  }
}
