package standin.command;

import java.util.List;
import java.util.Map;
import java.util.function.IntBinaryOperator;
import java.util.function.UnaryOperator;
import standin.nbt.Tags;
import standin.world.Objective;
import standin.world.Scoreboard;

final class ScoreboardCommand {
  private ScoreboardCommand() {}

  static Action parse(Input in) {
    return switch (in.readOneOf("objectives", "players") + " " + in.word()) {
      case "objectives add" -> addObjective(in);
      case "objectives remove" -> removeObjective(in.word());
      case "objectives list" -> ScoreboardCommand::listObjectives;
      case "objectives setdisplay" -> setDisplay(in.word(), in.word());
      case "players get" -> get(Scores.parse(in));
      case "players set" -> set(Scores.parse(in), in.integer(Integer.MIN_VALUE));
      case "players add" -> add(Scores.parse(in), in.integer(0), 1);
      case "players remove" -> add(Scores.parse(in), in.integer(0), -1);
      case "players reset" -> reset(ScoreHolders.parse(in), in.hasMore() ? in.word() : null);
      case "players enable" -> enable(Scores.parse(in));
      case "players operation" -> operate(Scores.parse(in), operator(in), Scores.parse(in));
      default -> throw in.incorrect();
    };
  }

  private static Action addObjective(Input in) {
    String name = in.next().readUnquoted();
    String criterion = in.word();
    if (!Scoreboard.CRITERIA.contains(criterion)) throw in.error("Unknown criterion '" + criterion + "'");
    String displayName = in.hasMore() ? Tags.getPlainText(SnbtReader.readValue(in.next())) : name;
    return source -> {
      var objective = new Objective(criterion, displayName);
      Map<String, Objective> objectives = source.world.scoreboard.objectives;
      if (objectives.containsKey(name)) throw new Failure("An objective already exists by that name");
      objectives.put(name, objective);
      return source.confirmChange("Created new objective " + objective, objectives.size());
    };
  }

  private static Action removeObjective(String name) {
    return source -> {
      Objective objective = Scores.objective(source, name);
      source.world.scoreboard.objectives.remove(name);
      return source.confirmChange("Removed objective " + objective, source.world.scoreboard.objectives.size());
    };
  }

  private static int listObjectives(Source source) {
    List<String> names = source.world.scoreboard.objectives.values().stream().map(Objective::toString).toList();
    if (names.isEmpty()) return source.reply("There are no objectives", 0);
    return source.reply("There are " + names.size() + " objective(s): " + String.join(", ", names), names.size());
  }

  /** No client renders a display slot, so the command succeeds and stores nothing. */
  private static Action setDisplay(String slot, String name) {
    return source -> source.confirmChange(
        "Set display slot " + slot + " to show objective " + Scores.objective(source, name).displayName, 0);
  }

  private static Action get(Scores target) {
    return source -> {
      Integer score = target.first(source);
      String name = target.holders().resolve(source).getFirst().name();
      if (score == null) {
        throw new Failure("Can't get value of " + target.objectiveName() + " for " + name + "; none is set");
      }
      return source.reply(name + " has " + score + " " + target.objective(source), score);
    };
  }

  private static Action set(Scores target, int value) {
    return source -> {
      Change change = Change.apply(source, target, score -> value);
      return source.confirmChange("Set " + change.subject + " to " + value, change.total);
    };
  }

  private static Action add(Scores target, int amount, int sign) {
    return source -> {
      Change change = Change.apply(source, target, score -> score + sign * amount);
      String verb = sign > 0 ? "Added " + amount + " to " : "Removed " + amount + " from ";
      return source.confirmChange(verb + change.subject + (change.single ? " (now " + change.total + ")" : ""), change.total);
    };
  }

  private static Action operate(Scores target, IntBinaryOperator operator, Scores operands) {
    return source -> {
      Map<String, Integer> scores = operands.objective(source).scores;
      List<ScoreHolders.Holder> holders = operands.holders().resolve(source);
      Change change = Change.apply(source, target, score -> {
        for (var holder : holders) score = operator.applyAsInt(score, scores.computeIfAbsent(holder.key(), key -> 0));
        return score;
      });
      return source.confirmChange(
          change.single ? "Set " + change.subject + " to " + change.total : "Updated " + change.subject, change.total);
    };
  }

  private static IntBinaryOperator operator(Input in) {
    return switch (in.word()) {
      case "=" -> (left, right) -> right;
      case "+=" -> Integer::sum;
      case "-=" -> (left, right) -> left - right;
      case "*=" -> (left, right) -> left * right;
      case "/=" -> (left, right) -> Math.floorDiv(left, divisor(right));
      case "%=" -> (left, right) -> Math.floorMod(left, divisor(right));
      case "<" -> Math::min;
      case ">" -> Math::max;
      default -> throw in.error("Invalid operation");
    };
  }

  private static int divisor(int value) {
    if (value == 0) throw new Failure("Cannot divide by zero");
    return value;
  }

  private static Action reset(ScoreHolders targets, String name) {
    return source -> {
      List<ScoreHolders.Holder> holders = targets.resolve(source);
      Objective only = name == null ? null : Scores.objective(source, name);
      for (var holder : holders) {
        if (only == null) source.world.scoreboard.removeHolder(holder.key());
        else only.removeHolder(holder.key());
      }
      String description = only == null ? "all scores" : only.toString();
      return source.confirmChange("Reset " + description + " for " + describe(holders), holders.size());
    };
  }

  private static Action enable(Scores target) {
    return source -> {
      Objective objective = target.objective(source);
      if (!objective.isTrigger()) throw new Failure("Enable only works on trigger-objectives");
      int enabled = 0;
      for (var holder : target.holders().resolve(source)) if (objective.enabled.add(holder.key())) enabled++;
      if (enabled == 0) throw new Failure("Nothing changed. That trigger is already enabled");
      return source.confirmChange("Enabled trigger " + Change.apply(source, target, score -> score).subject, enabled);
    };
  }

  static Action trigger(Input in) {
    String name = in.word();
    String mode = in.hasMore() ? in.readOneOf("add", "set") : "";
    int amount = mode.isEmpty() ? 1 : in.integer(Integer.MIN_VALUE);
    String detail = switch (mode) {
      case "add" -> " (added " + amount + " to value)";
      case "set" -> " (set value to " + amount + ")";
      default -> "";
    };
    return source -> {
      String player = source.player().scoreHolder();
      Objective objective = Scores.objective(source, name);
      if (!objective.isTrigger()) throw new Failure("You can only trigger objectives that are 'trigger' type");
      if (!objective.enabled.remove(player)) throw new Failure("You cannot trigger this objective yet");
      int score = objective.scores.merge(player, amount, (old, given) -> mode.equals("set") ? given : old + given);
      return source.confirmChange("Triggered " + objective + detail, score);
    };
  }

  private static String describe(List<ScoreHolders.Holder> holders) {
    return holders.size() == 1 ? holders.getFirst().name() : holders.size() + " entities";
  }

  /** Scores after a change: how a reply names them, and their sum. */
  private record Change(String subject, boolean single, int total) {
    static Change apply(Source source, Scores target, UnaryOperator<Integer> update) {
      List<ScoreHolders.Holder> holders = target.holders().resolve(source);
      Objective objective = target.objective(source);
      int total = 0;
      for (var holder : holders) {
        int score = update.apply(objective.scores.getOrDefault(holder.key(), 0));
        objective.scores.put(holder.key(), score);
        total += score;
      }
      return new Change(objective + " for " + describe(holders), holders.size() == 1, total);
    }
  }
}
