package dev.labfleet.component;

/** Ends the JVM after the server thread. The game never calls System.exit, so a non-daemon thread would keep it alive. */
final class ExitWatcher {
  private static final long EXIT_DELAY_MS = 3000;
  private static final long HALT_DELAY_MS = 8000;

  private ExitWatcher() {}

  static void watch(Thread serverThread) {
    runAfter(serverThread, EXIT_DELAY_MS, () -> System.exit(0));
    // System.exit blocks for as long as a shutdown hook does.
    runAfter(serverThread, HALT_DELAY_MS, () -> Runtime.getRuntime().halt(0));
  }

  private static void runAfter(Thread serverThread, long delayMs, Runnable action) {
    Thread.ofPlatform().name("labfleet exit watcher").daemon().start(() -> {
      try {
        serverThread.join();
        Thread.sleep(delayMs);
        action.run();
      } catch (InterruptedException interrupted) {
        // The sidecar's signals still end the JVM.
      }
    });
  }
}
