package standin.server;

import standin.common.Log;

/** Ends the JVM when one tick outlasts {@code max-tick-time}. Nothing else in the game sets an exit code. */
final class Watchdog extends Daemon {
  private final Server server;
  private final long limitMillis;

  Watchdog(Server server, long limitMillis) {
    super("Server Watchdog");
    this.server = server;
    this.limitMillis = limitMillis;
  }

  @Override
  void serve() throws InterruptedException {
    while (server.isRunning()) {
      long lateMillis = server.getLagMillis();
      if (lateMillis > limitMillis) {
        String seconds = Decimals.format(lateMillis / 1e3, 2);
        Log.error("A single server tick took " + seconds + " seconds (should be max 0.05)");
        Log.error("Considering it to be crashed, server will forcibly shutdown.");
        CrashReport.save("Watching Server", new Error("Watchdog"));
        Runtime.getRuntime().halt(1);
      }
      Thread.sleep(limitMillis - lateMillis + 1);
    }
  }
}
