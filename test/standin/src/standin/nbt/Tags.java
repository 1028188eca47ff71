package standin.nbt;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Operations on any NBT value. */
public final class Tags {
  private Tags() {}

  public static Object copy(Object tag) {
    if (tag instanceof Compound compound) return copy(compound);
    if (tag instanceof NumberArray array) return new NumberArray(array.kind, array);
    if (!(tag instanceof List<?> list)) return tag;
    var items = new ArrayList<Object>();
    for (Object item : list) items.add(copy(item));
    return items;
  }

  public static Compound copy(Compound compound) {
    var copy = new Compound();
    merge(copy, compound);
    return copy;
  }

  public static void merge(Compound target, Compound patch) {
    for (var member : patch.entrySet()) {
      if (target.get(member.getKey()) instanceof Compound inner && member.getValue() instanceof Compound innerPatch) {
        merge(inner, innerPatch);
      } else {
        target.put(member.getKey(), copy(member.getValue()));
      }
    }
  }

  /** Whether the tag has all that the pattern has. An empty list matches only an empty list. */
  public static boolean matches(Object tag, Object pattern) {
    if (tag instanceof Compound compound && pattern instanceof Compound expected) {
      return expected.keySet().stream().allMatch(key -> matches(compound.get(key), expected.get(key)));
    }
    if (tag instanceof List<?> list && pattern instanceof List<?> expected && !expected.isEmpty()) {
      return expected.stream().allMatch(each -> list.stream().anyMatch(item -> matches(item, each)));
    }
    return pattern.equals(tag);
  }

  /** The literal text of a text component. */
  public static String getPlainText(Object component) {
    if (component instanceof Compound compound) {
      return compound.text("text") + getPlainText(compound.getOrDefault("extra", ""));
    }
    if (!(component instanceof List<?> parts)) return component.toString();
    return parts.stream().map(Tags::getPlainText).collect(Collectors.joining());
  }
}
