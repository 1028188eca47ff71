package standin.loader;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import net.fabricmc.loader.impl.FormattedException;
import standin.common.Json;
import standin.common.Log;

/** Chooses the mods to load: the highest version of each id, except nested mods with unsatisfied dependencies. */
public final class ModResolver {
  private final Map<String, Mod> selected = new TreeMap<>();
  private final List<Mod> clientOnly = new ArrayList<>();

  private ModResolver() {}

  /** @throws FormattedException if a top-level mod has an unsatisfied dependency */
  public static List<Mod> resolve(List<Mod> topLevel) {
    var resolver = new ModResolver();
    resolver.selectCandidates(topLevel);
    resolver.dropUnsatisfiedExcept(topLevel);
    var problems = new ArrayList<String>();
    for (Mod mod : resolver.selected.values()) problems.addAll(resolver.findProblems(mod));
    if (problems.isEmpty()) return List.copyOf(resolver.selected.values());
    Log.warn("Mod resolution failed");
    throw new FormattedException(
        "Some of your mods are incompatible with the game or each other!\nMore details:\n\t - "
            + String.join("\n\t - ", problems),
        null);
  }

  private void selectCandidates(List<Mod> candidates) {
    for (Mod mod : candidates) {
      if (mod.isClientOnly()) {
        clientOnly.add(mod);
        continue;
      }
      Mod existing = selected.get(mod.getId());
      if (existing == null || mod.getVersion().compareTo(existing.getVersion()) > 0) selected.put(mod.getId(), mod);
      selectCandidates(mod.nested);
    }
  }

  private void dropUnsatisfiedExcept(List<Mod> required) {
    int before;
    do {
      before = selected.size();
      for (Mod mod : List.copyOf(selected.values())) {
        if (!required.contains(mod) && !findProblems(mod).isEmpty()) selected.remove(mod.getId());
      }
    } while (selected.size() < before);
  }

  private List<String> findProblems(Mod mod) {
    var problems = new ArrayList<String>();
    String subject = "Mod " + mod.label() + " " + mod.getVersion();
    for (var dependency : mod.metadata.get("depends").members().entrySet()) {
      Mod other = find(selected.values(), dependency.getKey());
      if (matches(other == null ? find(clientOnly, dependency.getKey()) : other, dependency.getValue())) continue;
      String finding = other == null
          ? dependency.getKey() + ", which is missing!"
          : name(other) + ", but only the wrong version is present: " + other.getVersion() + "!";
      problems.add(subject + " requires " + describe(dependency.getValue()) + " of " + finding);
    }
    for (var conflict : mod.metadata.get("breaks").members().entrySet()) {
      Mod other = find(selected.values(), conflict.getKey());
      if (!matches(other, conflict.getValue())) continue;
      problems.add(subject + " is incompatible with " + describe(conflict.getValue()) + " of " + name(other)
          + ", yet a conflicting version is present: " + other.getVersion() + "!");
    }
    return problems;
  }

  static Mod find(Collection<Mod> mods, String id) {
    for (Mod mod : mods) if (mod.providesId(id)) return mod;
    return null;
  }

  private static boolean matches(Mod mod, Json predicates) {
    return mod != null && mod.getVersion().satisfiesAny(predicates.items());
  }

  private static String name(Mod mod) {
    return (mod.jar == null ? "" : "mod ") + mod.label();
  }

  private static String describe(Json predicates) {
    var alternatives = new StringJoiner(" or ");
    for (Json predicate : predicates.items()) alternatives.add(describe(predicate.text("")));
    return alternatives.toString();
  }

  private static String describe(String predicate) {
    if (predicate.equals("*")) return "any version";
    if (predicate.endsWith(".x")) return "any " + predicate + " version";
    if (predicate.startsWith(">=")) return "version " + predicate.substring(2) + " or later";
    if (predicate.startsWith("<") && !predicate.startsWith("<=")) return "any version before " + predicate.substring(1);
    return "version " + predicate;
  }
}
