package dev.labfleet.component;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.reflect.Field;
import java.util.ArrayDeque;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Buffers the system messages and titles that the game sends to players, which it does not log. The sidecar reads them
 * through RCON (controller/sidecar/player-messages.ts), so their text never reaches the console.
 */
final class PlayerMessages {
  static final String COMMAND_PREFIX = "labfleet:messages ";
  static final String PLAYER_CLASS = "net/minecraft/server/level/ServerPlayer";
  static final String LISTENER_CLASS = "net/minecraft/server/network/ServerCommonPacketListenerImpl";

  private static final int MAX_MESSAGE_COUNT = 200;
  private static final int MAX_MESSAGE_LENGTH = 1000;
  private static final Pattern COUNT_PATTERN = Pattern.compile("[0-9]{1,18}");
  private static final String COMPONENT_CLASS = "net.minecraft.network.chat.Component";
  private static final Map<String, String> CHANNEL_BY_PACKET_CLASS = Map.of(
      "net.minecraft.network.protocol.game.ClientboundSetTitleTextPacket", "title",
      "net.minecraft.network.protocol.game.ClientboundSetSubtitleTextPacket", "subtitle",
      "net.minecraft.network.protocol.game.ClientboundSetActionBarTextPacket", "actionbar");

  private static final ArrayDeque<String> MESSAGES = new ArrayDeque<>();
  /** The text that each player's title, subtitle and action bar got since the last read. */
  private static final Map<String, String> DISPLAYED_TEXT = new HashMap<>();
  private static long messageCount;
  private static volatile Throwable firstError;
  private static boolean areHooksChecked;

  private PlayerMessages() {}

  static void recordSystemMessage(Object player, Object component, boolean isOverlay) {
    try {
      if (!isPresenceMessage(component)) recordMessage(isOverlay ? "actionbar" : "chat", player, component);
    } catch (ReflectiveOperationException | RuntimeException | LinkageError error) {
      if (firstError == null) firstError = error;
    }
  }

  /** Called for every packet, on any thread. */
  static void recordPacket(Object listener, Object packet) {
    String channel = packet == null ? null : CHANNEL_BY_PACKET_CLASS.get(packet.getClass().getName());
    if (channel == null) return;
    try {
      recordMessage(channel, Reflection.readField(listener, "player"), findComponentField(packet.getClass()).get(packet));
    } catch (ReflectiveOperationException | RuntimeException | LinkageError error) {
      if (firstError == null) firstError = error;
    }
  }

  /** Replies with the message count and any error, followed by the messages after `afterCount` in Base64, one per line. */
  static String runCommand(ClassLoader loader, String afterCount) {
    // Loading a class can wait for another thread, so the lock is not held yet.
    if (!areHooksChecked) checkHooks(loader);
    String error = firstError == null ? "" : firstError.toString();
    synchronized (PlayerMessages.class) {
      DISPLAYED_TEXT.clear();
      var reply = new StringBuilder(messageCount + " " + error.replace('\n', ' '));
      long readCount = COUNT_PATTERN.matcher(afterCount).matches() ? Long.parseLong(afterCount) : 0;
      long index = messageCount - MESSAGES.size();
      for (String message : MESSAGES) {
        if (index++ >= readCount) reply.append('\n').append(Base64.getEncoder().encodeToString(message.getBytes(UTF_8)));
      }
      return reply.toString();
    }
  }

  /** A renamed class would otherwise look like a game that sends no messages. */
  private static void checkHooks(ClassLoader loader) {
    areHooksChecked = true;
    try {
      for (String name : new String[] {PLAYER_CLASS, LISTENER_CLASS}) {
        loader.loadClass(name.replace('/', '.'));
        if (!Transformer.isWrapped(name)) throw new IllegalStateException("cannot hook " + name);
      }
      for (String name : CHANNEL_BY_PACKET_CLASS.keySet()) findComponentField(loader.loadClass(name));
    } catch (ReflectiveOperationException | RuntimeException | LinkageError error) {
      if (firstError == null) firstError = error;
    }
  }

  /** The game announces each player who joins or leaves, which is the effect of labfleet's own spawns. */
  private static boolean isPresenceMessage(Object component) throws ReflectiveOperationException {
    Object contents = invokeGetter(component, "getContents");
    return contents.getClass().getName().equals("net.minecraft.network.chat.contents.TranslatableContents")
        && ((String) invokeGetter(contents, "getKey")).startsWith("multiplayer.player.");
  }

  private static void recordMessage(String channel, Object player, Object component) throws ReflectiveOperationException {
    String prefix = "[" + channel + " to " + invokeGetter(invokeGetter(player, "getName"), "getString") + "] ";
    String message = prefix + invokeGetter(component, "getString");
    if (message.length() > MAX_MESSAGE_LENGTH) message = message.substring(0, MAX_MESSAGE_LENGTH);
    synchronized (PlayerMessages.class) {
      // A data pack keeps a text on the screen by sending it on every tick.
      if (!channel.equals("chat") && message.equals(DISPLAYED_TEXT.put(prefix, message))) return;
      messageCount++;
      MESSAGES.add(message);
      if (MESSAGES.size() > MAX_MESSAGE_COUNT) MESSAGES.remove();
    }
  }

  private static Object invokeGetter(Object target, String name) throws ReflectiveOperationException {
    var getter = target.getClass().getMethod(name);
    getter.setAccessible(true);
    return getter.invoke(target);
  }

  private static Field findComponentField(Class<?> packetType) throws NoSuchFieldException {
    for (Field field : packetType.getDeclaredFields()) {
      if (field.getType().getName().equals(COMPONENT_CLASS) && field.trySetAccessible()) return field;
    }
    throw new NoSuchFieldException(packetType.getName() + " has no field of type " + COMPONENT_CLASS);
  }
}
