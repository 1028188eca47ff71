package standin.world;

import java.util.Set;

/** The supported block types. Any other id is rejected as unknown. */
public final class BlockTypes {
  private static final Set<String> SOLID = words("""
      stone cobblestone smooth_stone stone_bricks bricks deepslate granite diorite andesite bedrock barrier obsidian \
      dirt grass_block sand sandstone gravel clay ice packed_ice blue_ice snow_block netherrack end_stone soul_sand \
      glass glowstone sea_lantern terracotta bookshelf crafting_table sponge pumpkin melon hay_block magma_block \
      coal_block copper_block iron_block gold_block diamond_block emerald_block lapis_block netherite_block \
      quartz_block coal_ore iron_ore gold_ore diamond_ore slime_block honey_block redstone_block redstone_lamp \
      note_block target tnt beacon piston sticky_piston observer dispenser dropper hopper chest barrel furnace \
      command_block iron_bars iron_door stone_slab""");
  private static final Set<String> PASSABLE = words("""
      air cave_air void_air water lava fire light torch redstone_torch redstone_wire repeater comparator lever ladder \
      stone_button stone_pressure_plate rail powered_rail detector_rail short_grass cobweb""");
  private static final Set<String> COLORS = words(
      "white orange magenta light_blue yellow lime pink gray light_gray cyan purple blue brown green red black");
  private static final Set<String> WOODS = words("oak spruce birch jungle acacia dark_oak mangrove cherry pale_oak");

  private BlockTypes() {}

  public static boolean exists(String id) {
    String name = Ids.shortenId(id);
    return PASSABLE.contains(name) || isSolid(id) || isVariant(name, WOODS, "button pressure_plate sign");
  }

  /** A solid block fills its whole cube, whatever its real shape. */
  public static boolean isSolid(String id) {
    String name = Ids.shortenId(id);
    if (PASSABLE.contains(name)) return false;
    return SOLID.contains(name)
        || isVariant(name, COLORS, "wool concrete terracotta stained_glass")
        || isVariant(name, WOODS, "planks log leaves slab stairs fence door trapdoor");
  }

  static String getDefaultValue(String property) {
    return switch (property) {
      case "face" -> "wall";
      case "facing" -> "north";
      case "axis" -> "y";
      case "note", "power", "level" -> "0";
      default -> "false";
    };
  }

  private static boolean isVariant(String name, Set<String> prefixes, String families) {
    for (String family : families.split(" ")) {
      if (name.endsWith("_" + family) && prefixes.contains(name.substring(0, name.length() - family.length() - 1))) {
        return true;
      }
    }
    return false;
  }

  private static Set<String> words(String text) {
    return Set.of(text.split(" "));
  }
}
