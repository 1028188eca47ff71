package standin.nbt;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * An NBT compound. Its values are boxed numbers, strings, lists, {@link NumberArray}s and compounds. The getters read
 * a missing or mistyped value as empty.
 */
@SuppressWarnings("serial")
public final class Compound extends LinkedHashMap<String, Object> {
  public static Compound of(Map<String, ?> members) {
    var compound = new Compound();
    compound.putAll(members);
    return compound;
  }

  public Compound with(String key, Object value) {
    put(key, value instanceof Boolean flag ? (Object) (byte) (flag ? 1 : 0) : value);
    return this;
  }

  public Number number(String key) {
    return get(key) instanceof Number number ? number : 0;
  }

  public boolean flag(String key) {
    return number(key).intValue() != 0;
  }

  public String text(String key) {
    return get(key) instanceof String text ? text : "";
  }

  public Compound compound(String key) {
    return get(key) instanceof Compound compound ? compound : new Compound();
  }

  public <T> List<T> list(String key, Class<T> type) {
    var items = new ArrayList<T>();
    if (get(key) instanceof List<?> list) {
      for (Object item : list) if (type.isInstance(item)) items.add(type.cast(item));
    }
    return items;
  }
}
