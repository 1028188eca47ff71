package standin.server;

import java.util.Arrays;
import standin.common.Log;

/** Controls the rate of the server loop, and which of its iterations advance the game. */
public final class TickRate {
  public float perSecond = 20;
  public boolean frozen;
  /** Ticks still to run while frozen. */
  public int steps;

  private final long[] recentNanos = new long[100];
  private Sprint sprint;
  private boolean isGameTick = true;

  public boolean isSprinting() {
    return sprint != null;
  }

  /** A frozen game runs one tick more than it was asked to, as the real one appears to. */
  public void startSprint(int ticks) {
    sprint = new Sprint(frozen ? ticks + 1 : ticks, frozen);
    frozen = false;
  }

  /** Returns whether there was a sprint to stop. */
  public boolean stopSprint() {
    if (sprint == null) return false;
    double millisPerTick = (System.nanoTime() - sprint.startNanos) / 1e6 / Math.max(1, sprint.done);
    Log.info("Sprint completed with " + (int) (1000 / millisPerTick) + " ticks per second, or "
        + Decimals.format(millisPerTick, 2) + " ms per tick");
    frozen = sprint.fromFrozen;
    sprint = null;
    return true;
  }

  /** How long the last 100 ticks took, in ascending order. */
  public long[] getSortedRecentNanos() {
    long[] sorted = recentNanos.clone();
    Arrays.sort(sorted);
    return sorted;
  }

  long intervalNanos() {
    return isSprinting() ? 0 : (long) (1e9 / perSecond);
  }

  /** Whether the current pass is a game tick. */
  public boolean runsNormally() {
    return isGameTick;
  }

  void beginPass() {
    isGameTick = advancesGame();
  }

  private boolean advancesGame() {
    if (sprint != null) {
      if (++sprint.done == sprint.ticks) stopSprint();
      return true;
    }
    if (steps == 0) return !frozen;
    steps--;
    return true;
  }

  void record(int tickCount, long nanos) {
    recentNanos[tickCount % recentNanos.length] = nanos;
  }

  private static final class Sprint {
    final long startNanos = System.nanoTime();
    final int ticks;
    final boolean fromFrozen;
    int done;

    Sprint(int ticks, boolean fromFrozen) {
      this.ticks = ticks;
      this.fromFrozen = fromFrozen;
    }
  }
}
