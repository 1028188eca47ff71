package standin.common;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A JSON value, read as leniently as the loader reads one: a byte order mark, raw control characters in strings and
 * trailing text pass, while comments and trailing commas do not. A missing member is an empty value.
 */
public record Json(Object value) {
  /** @throws IllegalArgumentException if the text is malformed */
  public static Json parse(String text) {
    return new Json(new Parser(text).value());
  }

  public Json get(String key) {
    return members().getOrDefault(key, new Json(null));
  }

  public boolean isPresent() {
    return value != null;
  }

  public String text(String fallback) {
    return value == null ? fallback : value.toString();
  }

  /** This string, or the given member where the format allows an object in its place. */
  public String getTextOrMember(String key) {
    return value instanceof String text ? text : get(key).text("");
  }

  @SuppressWarnings("unchecked")
  public Map<String, Json> members() {
    return value instanceof Map ? (Map<String, Json>) value : Map.of();
  }

  /** The elements of an array; any other value counts as an array of one. */
  @SuppressWarnings("unchecked")
  public List<Json> items() {
    if (value instanceof List) return (List<Json>) value;
    return value == null ? List.of() : List.of(this);
  }

  private static final class Parser {
    private final String text;
    private int cursor;

    Parser(String text) {
      this.text = text;
      this.cursor = text.startsWith("\uFEFF") ? 1 : 0;
    }

    Object value() {
      if (take('{')) return object();
      if (take('[')) return array();
      if (take('"')) return string();
      int start = cursor;
      while (cursor < text.length() && ",]} \t\r\n".indexOf(text.charAt(cursor)) < 0) cursor++;
      String word = text.substring(start, cursor);
      try {
        return switch (word) {
          case "null" -> null;
          case "true", "false" -> Boolean.valueOf(word);
          default -> word.contains(".") || word.contains("e") ? (Object) Double.valueOf(word) : Long.valueOf(word);
        };
      } catch (NumberFormatException notANumber) {
        throw malformed("a value");
      }
    }

    private Map<String, Json> object() {
      var members = new LinkedHashMap<String, Json>();
      if (take('}')) return members;
      do {
        expect('"');
        String key = string();
        expect(':');
        members.put(key, new Json(value()));
      } while (take(','));
      expect('}');
      return members;
    }

    private List<Json> array() {
      var items = new ArrayList<Json>();
      if (take(']')) return items;
      do {
        items.add(new Json(value()));
      } while (take(','));
      expect(']');
      return items;
    }

    private String string() {
      var result = new StringBuilder();
      for (char next = read(); next != '"'; next = read()) result.append(next == '\\' ? escaped() : next);
      return result.toString();
    }

    private char escaped() {
      char code = read();
      if (code == 'u') return (char) Integer.parseInt("" + read() + read() + read() + read(), 16);
      int control = "btnfr".indexOf(code);
      return control < 0 ? code : "\b\t\n\f\r".charAt(control);
    }

    private char read() {
      if (cursor == text.length()) throw malformed("the end of a string");
      return text.charAt(cursor++);
    }

    private boolean take(char expected) {
      while (cursor < text.length() && Character.isWhitespace(text.charAt(cursor))) cursor++;
      boolean found = cursor < text.length() && text.charAt(cursor) == expected;
      if (found) cursor++;
      return found;
    }

    private void expect(char expected) {
      if (!take(expected)) throw malformed("'" + expected + "'");
    }

    private IllegalArgumentException malformed(String expected) {
      return new IllegalArgumentException("Malformed JSON: expected " + expected + " at offset " + cursor);
    }
  }
}
