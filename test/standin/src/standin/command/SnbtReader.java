package standin.command;

import java.util.ArrayList;
import java.util.List;
import standin.nbt.Compound;
import standin.nbt.NumberArray;

/** Reads NBT as commands take it. */
public final class SnbtReader {
  private SnbtReader() {}

  public static Compound parseCompound(String text) {
    return readCompound(new Input(text, 0));
  }

  static Object readValue(Input in) {
    if (in.peek() == '{') return readCompound(in);
    if (in.take('[')) return readList(in);
    if (in.atQuote()) return in.readString();
    String word = in.readUnquoted();
    if (word.isEmpty()) throw in.errorHere("Expected value");
    return readScalar(word);
  }

  static Compound readCompound(Input in) {
    var compound = new Compound();
    in.expect('{');
    in.readItems('}', () -> {
      String key = in.readString();
      if (key.isEmpty()) throw in.errorHere("Expected key");
      in.expect(':');
      compound.put(key, readValue(in));
    });
    return compound;
  }

  private static List<Object> readList(Input in) {
    List<Object> items = new ArrayList<>();
    for (char kind : "BIL".toCharArray()) {
      if (in.take(kind + ";")) return readArray(in, kind);
    }
    in.readItems(']', () -> items.add(readValue(in)));
    return items;
  }

  private static NumberArray readArray(Input in, char kind) {
    var array = new NumberArray(kind, List.of());
    in.readItems(']', () -> {
      if (!(readValue(in) instanceof Number number)) throw in.errorHere("Invalid array element type");
      array.add(convert(number, Character.toLowerCase(kind)));
    });
    return array;
  }

  /** The number as the type whose name starts with the letter. */
  static Object convert(Number number, char type) {
    return switch (type) {
      case 'b' -> number.byteValue();
      case 's' -> number.shortValue();
      case 'i' -> number.intValue();
      case 'l' -> number.longValue();
      case 'f' -> number.floatValue();
      default -> number.doubleValue();
    };
  }

  private static Object readScalar(String word) {
    if (word.equals("true") || word.equals("false")) return (byte) (word.equals("true") ? 1 : 0);
    if ("+-.0123456789".indexOf(word.charAt(0)) < 0) return word;
    String digits = word.substring(0, word.length() - 1);
    try {
      return switch (Character.toLowerCase(word.charAt(digits.length()))) {
        case 'b' -> Byte.valueOf(digits);
        case 's' -> Short.valueOf(digits);
        case 'l' -> Long.valueOf(digits);
        case 'f' -> Float.valueOf(digits);
        case 'd' -> Double.valueOf(digits);
        default -> word.contains(".") ? (Object) Double.valueOf(word) : Integer.valueOf(word);
      };
    } catch (NumberFormatException notANumber) {
      return word;
    }
  }
}
