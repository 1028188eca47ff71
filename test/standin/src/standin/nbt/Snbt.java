package standin.nbt;

import java.util.HashSet;
import java.util.List;
import java.util.StringJoiner;

/** NBT as commands print it, which includes cutting long arrays and deep nesting to {@code <...>}. */
public final class Snbt {
  private static final int MAX_DEPTH = 64;
  private static final int MAX_ARRAY_ITEMS = 128;
  private static final String CUT = "<...>";

  private final int maxDepth;
  private final int maxArrayItems;

  private Snbt(int maxDepth, int maxArrayItems) {
    this.maxDepth = maxDepth;
    this.maxArrayItems = maxArrayItems;
  }

  public static String print(Object tag) {
    return new Snbt(MAX_DEPTH, MAX_ARRAY_ITEMS).print(tag, 0);
  }

  public static String printComplete(Object tag) {
    return new Snbt(Integer.MAX_VALUE, Integer.MAX_VALUE).print(tag, 0);
  }

  private String print(Object tag, int depth) {
    return switch (NbtFile.getTagType(tag)) {
      case 't' -> quote((String) tag);
      case 'i' -> tag.toString();
      case 'l' -> tag + "L";
      case 'b', 's', 'f', 'd' -> tag.toString() + NbtFile.getTagType(tag);
      case '{' -> "{" + (depth < maxDepth ? formatMembers((Compound) tag, depth + 1) : CUT) + "}";
      case '[' -> "[" + (depth < maxDepth ? formatItems((List<?>) tag, depth + 1) : CUT) + "]";
      default -> formatArray((NumberArray) tag);
    };
  }

  private String formatMembers(Compound compound, int depth) {
    var members = new StringJoiner(", ");
    // Hash order, so that no reader comes to rely on the order of keys.
    for (String key : new HashSet<>(compound.keySet())) {
      members.add((key.matches("[A-Za-z0-9._+-]+") ? key : quote(key)) + ": " + print(compound.get(key), depth));
    }
    return members.toString();
  }

  private String formatItems(List<?> list, int depth) {
    var items = new StringJoiner(", ");
    for (Object item : list) items.add(print(item, depth));
    return items.toString();
  }

  private String formatArray(NumberArray array) {
    String formatted = formatItems(array.subList(0, Math.min(array.size(), maxArrayItems)), 0);
    String rest = array.size() > maxArrayItems ? ", " + CUT : "";
    return "[" + array.kind + (array.isEmpty() ? ";" : "; ") + formatted + rest + "]";
  }

  private static String quote(String text) {
    int firstDouble = text.indexOf('"');
    char quote = firstDouble >= 0 && !text.substring(0, firstDouble).contains("'") ? '\'' : '"';
    var result = new StringBuilder().append(quote);
    for (char next : text.toCharArray()) {
      int control = "\b\t\n\f\r".indexOf(next);
      if (control >= 0 || next == quote || next == '\\') result.append('\\');
      result.append(control < 0 ? next : "btnfr".charAt(control));
    }
    return result.append(quote).toString();
  }
}
