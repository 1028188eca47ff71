package standin.command;

/** A range such as {@code 3}, {@code ..5} or {@code 1..2.5}, with both ends included. */
record Range(double min, double max) {
  static Range read(Input in) {
    String text = in.readUnquoted();
    int dots = text.indexOf("..");
    String min = dots < 0 ? text : text.substring(0, dots);
    String max = dots < 0 ? text : text.substring(dots + 2);
    if (min.isEmpty() && max.isEmpty()) throw in.error("Expected value or range of values");
    try {
      return new Range(bound(min, Double.NEGATIVE_INFINITY), bound(max, Double.POSITIVE_INFINITY));
    } catch (NumberFormatException invalid) {
      throw in.error("Expected value or range of values");
    }
  }

  private static double bound(String text, double open) {
    return text.isEmpty() ? open : Double.parseDouble(text);
  }

  /** Null, as for a score that is not set, is in no range. */
  boolean contains(Number value) {
    return value != null && value.doubleValue() >= min && value.doubleValue() <= max;
  }
}
