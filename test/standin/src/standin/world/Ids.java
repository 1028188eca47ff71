package standin.world;

import java.util.StringJoiner;

/** Identifiers of the form {@code namespace:path}. */
public final class Ids {
  private static final String DEFAULT_NAMESPACE = "minecraft:";

  private Ids() {}

  public static String qualifyId(String id) {
    return id.contains(":") ? id : DEFAULT_NAMESPACE + id;
  }

  /** Formats an id as its English display name: {@code minecraft:armor_stand} is {@code Armor Stand}. */
  public static String formatDisplayName(String id) {
    var words = new StringJoiner(" ");
    for (String word : shortenId(id).split("_")) words.add(Character.toUpperCase(word.charAt(0)) + word.substring(1));
    return words.toString();
  }

  /** Drops the default namespace, and keeps any other. */
  public static String shortenId(String id) {
    return id.startsWith(DEFAULT_NAMESPACE) ? id.substring(DEFAULT_NAMESPACE.length()) : id;
  }
}
