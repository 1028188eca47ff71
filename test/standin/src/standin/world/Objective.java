package standin.world;

import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import standin.nbt.Compound;

public final class Objective {
  public final String criterion;
  public final String displayName;
  public final Map<String, Integer> scores = new LinkedHashMap<>();
  /** Who may use {@code trigger} on this objective, once. */
  public final Set<String> enabled = new LinkedHashSet<>();

  public Objective(String criterion, String displayName) {
    this.criterion = criterion;
    this.displayName = displayName;
  }

  static Objective load(Compound saved) {
    var objective = new Objective(saved.text("criterion"), saved.text("displayName"));
    Compound scores = saved.compound("scores");
    for (String holder : scores.keySet()) objective.scores.put(holder, scores.number(holder).intValue());
    objective.enabled.addAll(saved.list("enabled", String.class));
    return objective;
  }

  Compound save() {
    return new Compound()
        .with("criterion", criterion)
        .with("displayName", displayName)
        .with("scores", Compound.of(scores))
        .with("enabled", List.copyOf(enabled));
  }

  public boolean isTrigger() {
    return criterion.equals("trigger");
  }

  public void removeHolder(String holder) {
    scores.remove(holder);
    enabled.remove(holder);
  }

  @Override
  public String toString() {
    return "[" + displayName + "]";
  }
}
