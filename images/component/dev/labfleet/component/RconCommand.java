package dev.labfleet.component;

import java.lang.reflect.Field;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;

/**
 * One command from RCON, which has no status flag. The reply gets a trailer with what the game reported:
 * U+001E, then the counts of successful results, failed results and failure messages. Only the sidecar can reach the
 * game's RCON, and it removes the trailer (controller/minecraft/command-result.ts).
 */
final class RconCommand implements InvocationHandler {
  static final String SOURCE_CLASS = "net.minecraft.commands.CommandSourceStack";

  private static final String STATUS_COMMAND = "labfleet:status";
  private static final String TICK_TOTALS_COMMAND = "labfleet:ticks";
  /** A separator precedes each command of a batch, and follows each reply (controller/minecraft/command-batcher.ts). */
  private static final String BATCH_PREFIX = "labfleet:batch ";
  private static final int SEPARATOR_LENGTH = 9;

  private static GameApi api;
  private static volatile RconCommand current;

  private final Thread thread = Thread.currentThread();
  private int successCount;
  private int failureCount;
  private int failureMessageCount;

  /** All are resolved before a command runs, so that a missing one cannot make the command run twice. */
  private static final class GameApi {
    final Class<?> callbackType;
    final Method perform;
    final Method getTextName;
    final Method withCallback;
    final Method sendFailure;
    final Method createLiteral;
    final Field silent;

    GameApi(ClassLoader loader) throws ReflectiveOperationException {
      Class<?> sourceType = loader.loadClass(SOURCE_CLASS);
      Class<?> componentType = loader.loadClass("net.minecraft.network.chat.Component");
      callbackType = loader.loadClass("net.minecraft.commands.CommandResultCallback");
      perform = loader.loadClass("net.minecraft.commands.Commands")
          .getDeclaredMethod(Hooks.ORIGINAL_PREFIX + "performPrefixedCommand", sourceType, String.class);
      getTextName = sourceType.getMethod("getTextName");
      withCallback = sourceType.getMethod("withCallback", callbackType);
      sendFailure = sourceType.getDeclaredMethod(Hooks.ORIGINAL_PREFIX + "sendFailure", componentType);
      createLiteral = componentType.getMethod("literal", String.class);
      silent = sourceType.getDeclaredField("silent");
      perform.setAccessible(true);
      sendFailure.setAccessible(true);
      silent.setAccessible(true);
    }
  }

  /** Runs `command` if RCON sent it, and returns whether it did. A command that it runs in turn is left to the game. */
  static boolean intercept(Object commands, Object source, String command) throws ReflectiveOperationException {
    if (api == null) api = new GameApi(commands.getClass().getClassLoader());
    if (current != null || !"Rcon".equals(api.getTextName.invoke(source))) return false;
    if (command.startsWith(BATCH_PREFIX) && command.length() >= BATCH_PREFIX.length() + SEPARATOR_LENGTH)
      runBatch(commands, source, command.substring(BATCH_PREFIX.length()));
    else runAndReply(commands, source, command, "");
    return true;
  }

  private static void runBatch(Object commands, Object source, String batch) throws ReflectiveOperationException {
    String separator = batch.substring(0, SEPARATOR_LENGTH);
    for (int start = SEPARATOR_LENGTH; start <= batch.length(); ) {
      int end = batch.indexOf(separator, start);
      if (end == -1) end = batch.length();
      String command = batch.substring(start, end);
      try {
        runAndReply(commands, source, command, separator);
      } catch (InvocationTargetException thrownByGame) {
        // The game would give this reply to the whole request, and so discard the replies to the other commands.
        sendReply(source, "Error executing: " + command + " (" + thrownByGame.getCause() + ")" + separator);
      }
      start = end + SEPARATOR_LENGTH;
    }
  }

  private static void runAndReply(Object commands, Object source, String command, String suffix)
      throws ReflectiveOperationException {
    var result = new RconCommand();
    String reply = "";
    if (command.equals(STATUS_COMMAND)) reply = Hooks.formatErrors();
    else if (command.equals(TICK_TOTALS_COMMAND)) reply = Ticks.formatTotals();
    else if (command.startsWith(PlayerMessages.COMMAND_PREFIX))
      reply = PlayerMessages.runCommand(
          commands.getClass().getClassLoader(), command.substring(PlayerMessages.COMMAND_PREFIX.length()));
    else if (!command.startsWith(EntityState.COMMAND_PREFIX)) result.run(commands, source, command);
    else reply = EntityState.runCommand(source, command.substring(EntityState.COMMAND_PREFIX.length()));
    String trailer = "\u001e" + result.successCount + " " + result.failureCount + " " + result.failureMessageCount;
    sendReply(source, reply + trailer + suffix);
  }

  /** Unlike a success message, a failure message is never broadcast or logged. */
  private static void sendReply(Object source, String text) throws ReflectiveOperationException {
    api.sendFailure.invoke(source, api.createLiteral.invoke(null, text));
  }

  /** The commands of a function have a silent source, and their failures are not the caller's. */
  static void countFailureMessage(Object source) throws ReflectiveOperationException {
    RconCommand command = current;
    if (command == null || command.thread != Thread.currentThread() || api.silent.getBoolean(source)) return;
    command.failureMessageCount++;
  }

  private void run(Object commands, Object source, String command) throws ReflectiveOperationException {
    Object callback =
        Proxy.newProxyInstance(api.callbackType.getClassLoader(), new Class<?>[] {api.callbackType}, this);
    Object reportingSource = api.withCallback.invoke(source, callback);
    current = this;
    try {
      api.perform.invoke(commands, reportingSource, command);
    } finally {
      current = null;
    }
  }

  /** The callback's one abstract method takes a success flag and a result. It is called once for each branch. */
  @Override
  public Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
    if (method.isDefault()) return InvocationHandler.invokeDefault(proxy, method, arguments);
    if (method.getName().equals("equals")) return proxy == arguments[0];
    if (method.getDeclaringClass() == Object.class) return method.invoke(this);
    if ((boolean) arguments[0]) successCount++;
    else failureCount++;
    return null;
  }
}
