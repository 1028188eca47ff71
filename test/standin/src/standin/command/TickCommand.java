package standin.command;

import standin.server.Decimals;
import standin.server.TickRate;

/** Stepping and sprinting reply at once, before any of their ticks has run. */
final class TickCommand {
  private static final String FROZEN = "The game is frozen";
  private static final String RUNNING = "The game is running normally";
  private static final String SPRINTING = "The game is sprinting";
  private static final String SPRINT_INTERRUPTED = "Interrupted the current tick sprint";

  private TickCommand() {}

  static Action parse(Input in) {
    return switch (in.word()) {
      case "query" -> TickCommand::query;
      case "freeze" -> freeze(true);
      case "unfreeze" -> freeze(false);
      case "rate" -> rate(in);
      case "step" -> in.accept("stop") ? TickCommand::stopStep : step(in.hasMore() ? in.ticks(1) : 1);
      case "sprint" -> in.accept("stop") ? TickCommand::stopSprint : sprint(in.ticks(1));
      default -> throw in.incorrect();
    };
  }

  private static int query(Source source) {
    TickRate rate = source.server.tickRate;
    long[] nanos = rate.getSortedRecentNanos();
    long total = 0;
    for (long tick : nanos) total += tick;
    String target = "Target tick rate: " + Decimals.format(rate.perSecond, 1) + " per second";
    String average = ".\nAverage time per tick: " + formatMillis((double) total / nanos.length);
    if (rate.isSprinting()) {
      source.sendMessage(SPRINTING);
      source.sendMessage(target + " (ignored, reference only)" + average);
    } else {
      source.sendMessage(rate.frozen ? FROZEN : RUNNING);
      source.sendMessage(target + average + " (Target: " + formatMillis(1e9 / rate.perSecond) + ")");
    }
    return source.reply("Percentiles: P50: " + formatMillis(nanos[50]) + " P95: " + formatMillis(nanos[95]) + " P99: "
        + formatMillis(nanos[99]) + ". Sample: " + nanos.length, (int) rate.perSecond);
  }

  private static String formatMillis(double nanos) {
    return Decimals.format(nanos / 1e6, 1) + "ms";
  }

  private static Action freeze(boolean frozen) {
    return source -> {
      TickRate rate = source.server.tickRate;
      if (frozen) rate.stopSprint();
      rate.steps = 0;
      rate.frozen = frozen;
      return source.confirmChange(frozen ? FROZEN : RUNNING, frozen ? 1 : 0);
    };
  }

  private static Action rate(Input in) {
    float perSecond = (float) in.decimal();
    if (perSecond < 1) throw in.error("Float must not be less than 1.0: found " + perSecond);
    if (perSecond > 10000) throw in.error("Float must not be more than 10000.0: found " + perSecond);
    return source -> {
      source.server.tickRate.perSecond = perSecond;
      String formatted = Decimals.format(perSecond, 1);
      return source.confirmChange("Set the target tick rate to " + formatted + " per second", (int) perSecond);
    };
  }

  private static Action step(int ticks) {
    return source -> {
      if (!source.server.tickRate.frozen) throw new Failure("Unable to step the game - the game must be frozen first");
      source.server.tickRate.steps = ticks;
      return source.confirmChange("Stepping " + ticks + " tick(s)", 1);
    };
  }

  private static int stopStep(Source source) {
    if (source.server.tickRate.steps == 0) throw new Failure("No tick step in progress");
    source.server.tickRate.steps = 0;
    return source.confirmChange("Interrupted the current tick step", 1);
  }

  private static Action sprint(int ticks) {
    return source -> {
      if (source.server.tickRate.stopSprint()) source.confirmChange(SPRINT_INTERRUPTED, 1);
      source.server.tickRate.startSprint(ticks);
      return source.confirmChange(SPRINTING, 1);
    };
  }

  private static int stopSprint(Source source) {
    if (!source.server.tickRate.stopSprint()) throw new Failure("No tick sprint in progress");
    return source.confirmChange(SPRINT_INTERRUPTED, 1);
  }
}
