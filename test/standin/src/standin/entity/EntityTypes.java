package standin.entity;

import java.util.Set;
import standin.world.Ids;

/** The supported entity types. None has an AI. */
public final class EntityTypes {
  private static final Set<String> MONSTERS = Set.of("zombie", "skeleton", "creeper", "spider", "enderman", "slime");
  private static final Set<String> WEIGHTLESS =
      Set.of("marker", "interaction", "text_display", "block_display", "item_display");
  private static final Set<String> OTHERS = Set.of(
      "player", "armor_stand", "item", "tnt", "minecart", "chest_minecart",
      "pig", "cow", "sheep", "chicken", "villager");

  private EntityTypes() {}

  public static boolean exists(String type) {
    return isMonster(type) || isWeightless(type) || OTHERS.contains(Ids.shortenId(type));
  }

  public static boolean isMonster(String type) {
    return MONSTERS.contains(Ids.shortenId(type));
  }

  static boolean isWeightless(String type) {
    return WEIGHTLESS.contains(Ids.shortenId(type));
  }

  static String displayName(String type) {
    return switch (Ids.shortenId(type)) {
      case "tnt" -> "Primed TNT";
      case "chest_minecart" -> "Minecart with Chest";
      default -> Ids.formatDisplayName(type);
    };
  }
}
