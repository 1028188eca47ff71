package standin.command;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import standin.common.Log;

/** The commands for data packs and their functions. */
final class FunctionCommands {
  private FunctionCommands() {}

  /** A function's id, or {@code #} and a tag's. */
  static String readReference(Input in) {
    return (in.next().take('#') ? "#" : "") + in.readId();
  }

  static List<String> resolve(Source source, String reference) {
    List<String> ids = source.server.functions.resolve(reference);
    if (!ids.isEmpty()) return ids;
    if (reference.startsWith("#")) throw new Failure("Unknown function tag '" + reference.substring(1) + "'");
    throw new Failure("Unknown function " + reference);
  }

  static Instruction parseFunction(Input in) {
    String reference = readReference(in);
    return source -> {
      List<String> ids = resolve(source, reference);
      source.confirmChange("Running function" + (ids.size() == 1 ? " " : "s ") + String.join(", ", ids), 0);
      for (String id : ids) {
        Return returned = source.server.functions.call(id, source);
        if (returned == null) continue;
        source.confirmChange("Function " + id + " returned " + returned.value, 0);
        source.report(returned.success, returned.value);
      }
    };
  }

  static Instruction parseReturn(Input in) {
    if (in.accept("run")) return parseReturnRun(Dispatcher.parse(in));
    boolean success = !in.accept("fail");
    int value = success ? in.integer(Integer.MIN_VALUE) : 0;
    return source -> {
      source.report(success, value);
      throw new Return(success, value);
    };
  }

  private static Instruction parseReturnRun(Instruction command) {
    return source -> {
      try {
        command.perform(source.withMessageSink((success, result) -> {
          throw new Return(success, result);
        }));
      } catch (Failure withoutResult) {
        // The function still returns, as it does for a command with no result.
      }
      throw new Return(false, 0);
    };
  }

  static Action parseSchedule(Input in) {
    boolean clears = in.readOneOf("function", "clear").equals("clear");
    String reference = readReference(in);
    if (clears) return clearSchedule(reference);
    int delay = in.ticks(0);
    boolean replaces = !in.hasMore() || in.readOneOf("append", "replace").equals("replace");
    return source -> {
      resolve(source, reference);
      if (delay == 0) throw new Failure("Can't schedule for current tick");
      long due = source.world.getGameTime() + delay;
      if (replaces) source.world.schedule.clear(reference);
      source.world.schedule.add(reference, due);
      String description = reference.startsWith("#") ? "tag '" + reference.substring(1) : "function '" + reference;
      return source.confirmChange("Scheduled " + description + "' in " + delay + " tick(s) at gametime " + due, (int) due);
    };
  }

  private static Action clearSchedule(String reference) {
    return source -> {
      int removed = source.world.schedule.clear(reference);
      if (removed == 0) throw new Failure("No schedules with ID " + reference);
      return source.confirmChange("Removed " + removed + " schedule(s) with ID " + reference, removed);
    };
  }

  static Action reload() {
    return source -> {
      source.confirmChange("Reloading!", 0);
      try {
        source.server.functions.reload();
      } catch (IOException unreadable) {
        Log.warn("Failed to execute reload", unreadable);
        throw new Failure("Reload failed; keeping old data");
      }
      return 0;
    };
  }

  static Action parseDatapack(Input in) {
    in.readOneOf("list");
    boolean enabledOnly = in.accept("enabled");
    if (!enabledOnly && in.accept("available")) {
      return source -> {
        source.sendMessage("There are no more data packs available");
        return 0;
      };
    }
    return source -> {
      var packs = new ArrayList<>(List.of("[vanilla (built-in)]"));
      for (String id : source.world.enabledPacks) packs.add("[" + id + " (world)]");
      source.sendMessage("There are " + packs.size() + " data pack(s) enabled: " + String.join(", ", packs));
      if (!enabledOnly) source.sendMessage("There are no more data packs available");
      return packs.size();
    };
  }
}
