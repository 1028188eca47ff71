package standin.command;

import standin.world.Objective;

/** The scores of some holders in one objective: two arguments that many commands share. */
record Scores(ScoreHolders holders, String objectiveName) {
  static Scores parse(Input in) {
    return new Scores(ScoreHolders.parse(in), in.word());
  }

  static Objective objective(Source source, String name) {
    Objective objective = source.world.scoreboard.objectives.get(name);
    if (objective == null) throw new Failure("Unknown scoreboard objective '" + name + "'");
    return objective;
  }

  Objective objective(Source source) {
    return objective(source, objectiveName);
  }

  /** The first holder's score, or null if it has none. */
  Integer first(Source source) {
    return objective(source).scores.get(holders.resolve(source).getFirst().key());
  }
}
