package standin.loader;

import java.util.Arrays;
import java.util.List;
import net.fabricmc.loader.api.Version;
import standin.common.Json;

/** A version as the loader orders them, which is not as SemVer does: any count of numbers, or else opaque text. */
final class ModVersion implements Version {
  private static final List<String> OPERATORS = List.of(">=", "<=", ">", "<", "=", "~", "^");

  private final String text;
  private final String[] numbers;
  private final String prerelease;

  ModVersion(String text) {
    this.text = text;
    String[] parts = text.split("\\+", 2)[0].split("-", 2);
    this.numbers = parts[0].split("\\.", -1);
    this.prerelease = parts.length > 1 ? parts[1] : null;
  }

  /** Whether every space-separated term of one of the predicates holds. */
  boolean satisfiesAny(List<Json> predicates) {
    for (Json predicate : predicates) {
      boolean isSatisfied = true;
      for (String term : predicate.text("").split(" ")) isSatisfied &= satisfies(term);
      if (isSatisfied) return true;
    }
    return false;
  }

  private boolean satisfies(String term) {
    if (term.isEmpty() || term.equals("*")) return true;
    if (term.endsWith(".x") || term.endsWith(".X") || term.endsWith(".*")) {
      var prefix = new ModVersion(term.substring(term.startsWith("=") ? 1 : 0, term.length() - 2));
      return isNumeric() && prefix.isNumeric() && compareNumbers(prefix, prefix.numbers.length) == 0;
    }
    for (String operator : OPERATORS) {
      if (term.startsWith(operator)) return satisfies(operator, new ModVersion(term.substring(operator.length())));
    }
    return satisfies("=", new ModVersion(term));
  }

  private boolean satisfies(String operator, ModVersion bound) {
    if (!isNumeric() || !bound.isNumeric()) {
      return !operator.equals(">") && !operator.equals("<") && text.equals(bound.text);
    }
    int order = compareTo(bound);
    return switch (operator) {
      case ">=" -> order >= 0;
      case "<=" -> order <= 0;
      case ">" -> order > 0;
      case "<" -> order < 0;
      case "~" -> order >= 0 && compareNumbers(bound, 2) == 0;
      case "^" -> order >= 0 && compareNumbers(bound, 1) == 0;
      default -> order == 0;
    };
  }

  @Override
  public int compareTo(Version version) {
    var other = (ModVersion) version;
    if (!isNumeric() || !other.isNumeric()) return text.compareTo(other.text);
    int order = compareNumbers(other, Math.max(numbers.length, other.numbers.length));
    if (order != 0) return order;
    if (prerelease == null || other.prerelease == null) {
      return Boolean.compare(prerelease == null, other.prerelease == null);
    }
    if (prerelease.isEmpty() || other.prerelease.isEmpty()) return prerelease.length() - other.prerelease.length();
    return Arrays.compare(prerelease.split("\\."), other.prerelease.split("\\."), ModVersion::comparePrereleaseParts);
  }

  private int compareNumbers(ModVersion other, int count) {
    for (int index = 0; index < count; index++) {
      int order = Long.compare(number(index), other.number(index));
      if (order != 0) return order;
    }
    return 0;
  }

  private static int comparePrereleaseParts(String left, String right) {
    if (isNumber(left) != isNumber(right)) return isNumber(left) ? -1 : 1;
    return isNumber(left) ? Long.compare(Long.parseLong(left), Long.parseLong(right)) : left.compareTo(right);
  }

  private long number(int index) {
    return index < numbers.length ? Long.parseLong(numbers[index]) : 0;
  }

  private boolean isNumeric() {
    for (String number : numbers) if (!isNumber(number)) return false;
    return true;
  }

  private static boolean isNumber(String part) {
    for (char digit : part.toCharArray()) if (!Character.isDigit(digit)) return false;
    return !part.isEmpty();
  }

  @Override
  public String getFriendlyString() {
    return text;
  }

  @Override
  public String toString() {
    return text;
  }
}
