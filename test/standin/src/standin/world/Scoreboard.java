package standin.world;

import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import standin.nbt.Compound;

public final class Scoreboard {
  public static final String DEATHS = "deathCount";
  public static final String JUMPS = "minecraft.custom:minecraft.jump";
  public static final Set<String> CRITERIA = Set.of("dummy", "trigger", DEATHS, JUMPS);

  public final Map<String, Objective> objectives = new LinkedHashMap<>();

  Scoreboard(Compound saved) {
    for (String name : saved.keySet()) objectives.put(name, Objective.load(saved.compound(name)));
  }

  Compound save() {
    var saved = new Compound();
    for (String name : objectives.keySet()) saved.put(name, objectives.get(name).save());
    return saved;
  }

  public Set<String> holders() {
    var holders = new LinkedHashSet<String>();
    for (Objective objective : objectives.values()) holders.addAll(objective.scores.keySet());
    return holders;
  }

  public void removeHolder(String holder) {
    for (Objective objective : objectives.values()) objective.removeHolder(holder);
  }

  /** Adds one to the holder's score in every objective with that criterion. */
  public void incrementScores(String criterion, String holder) {
    for (Objective objective : objectives.values()) {
      if (objective.criterion.equals(criterion)) objective.scores.merge(holder, 1, Integer::sum);
    }
  }
}
