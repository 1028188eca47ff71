package standin.world;

import java.util.Map;

/** A block, with those of its properties that were given. */
public record BlockState(String id, Map<String, String> properties) {
  public static final BlockState AIR = new BlockState("minecraft:air", Map.of());

  public String property(String name) {
    return properties.getOrDefault(name, BlockTypes.getDefaultValue(name));
  }

  /** Whether this is the pattern's block, and has each property that the pattern names. */
  public boolean matches(BlockState pattern) {
    for (String name : pattern.properties.keySet()) if (!property(name).equals(pattern.property(name))) return false;
    return id.equals(pattern.id);
  }
}
