package standin.command;

import java.util.List;
import java.util.Map;
import standin.nbt.Compound;
import standin.world.GameRules;
import standin.world.Ids;

final class WorldCommands {
  private static final int DAY_TICKS = 24000;
  private static final List<String> DIFFICULTIES = List.of("peaceful", "easy", "normal", "hard");
  private static final Map<String, Integer> TIME_MARKERS =
      Map.of("day", 1000, "noon", 6000, "night", 13000, "midnight", 18000);

  private WorldCommands() {}

  static Action seed() {
    return source -> source.reply("Seed: [" + source.world.generator.seed() + "]", (int) source.world.generator.seed());
  }

  static Action parseDifficulty(Input in) {
    if (!in.hasMore()) {
      return source -> source.reply(
          "The difficulty is " + Ids.formatDisplayName(source.world.difficulty), DIFFICULTIES.indexOf(source.world.difficulty));
    }
    String level = in.readOneOf(DIFFICULTIES.toArray(new String[0]));
    return source -> {
      if (source.world.difficulty.equals(level)) {
        throw new Failure("The difficulty did not change; it is already set to " + level);
      }
      if (!source.server.settings.flag("hardcore")) source.world.difficulty = level;
      return source.confirmChange("The difficulty has been set to " + Ids.formatDisplayName(level), 0);
    };
  }

  static Action parseGamerule(Input in) {
    String name = Ids.shortenId(in.word());
    Object initial = GameRules.getDefaultValue(name);
    if (initial == null) throw in.incorrect();
    if (!in.hasMore()) {
      return source -> source.reply(formatRuleValue(source, name, "currently"), source.world.rules.number(name).intValue());
    }
    Object value = initial instanceof Byte ? (Object) in.readOneOf("true", "false").equals("true") : in.integer(-1);
    return source -> {
      source.world.rules.with(name, value);
      return source.confirmChange(formatRuleValue(source, name, "now"), source.world.rules.number(name).intValue());
    };
  }

  private static String formatRuleValue(Source source, String name, String when) {
    Compound rules = source.world.rules;
    Object value = rules.get(name) instanceof Byte ? (Object) rules.flag(name) : rules.get(name);
    return "Gamerule " + name + " is " + when + " set to: " + value;
  }

  static Action parseTime(Input in) {
    if (in.readOneOf("query", "set").equals("set")) return setTime(in.readOneOf("day", "noon", "night", "midnight"));
    return switch (in.readOneOf("gametime", "day", "time")) {
      case "gametime" -> source -> ticks(source, "The game time is ", source.world.getGameTime());
      case "day" -> source -> ticks(source, "Timeline minecraft:day is at ", source.world.dayTime % DAY_TICKS);
      default -> source -> ticks(source, "Clock minecraft:overworld is at ", source.world.dayTime);
    };
  }

  private static Action setTime(String marker) {
    return source -> {
      source.world.dayTime += Math.floorMod(TIME_MARKERS.get(marker) - source.world.dayTime, DAY_TICKS);
      return source.confirmChange("Set minecraft:overworld to time marker minecraft:" + marker, (int) source.world.dayTime);
    };
  }

  private static int ticks(Source source, String label, long ticks) {
    return source.reply(label + ticks + " tick(s)", (int) ticks);
  }
}
