package standin.nbt;

import java.util.ArrayList;
import java.util.Collection;

/** A byte, int or long array: a list that is printed and stored with its kind, {@code B}, {@code I} or {@code L}. */
@SuppressWarnings("serial")
public final class NumberArray extends ArrayList<Object> {
  public final char kind;

  public NumberArray(char kind, Collection<?> numbers) {
    super(numbers);
    this.kind = kind;
  }
}
