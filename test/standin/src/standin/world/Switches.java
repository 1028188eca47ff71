package standin.world;

import java.util.HashMap;
import java.util.Map;

/** Buttons and levers. They change their {@code powered} property, and power nothing. */
public final class Switches {
  private static final int STONE_PRESS_TICKS = 20;
  private static final int WOOD_PRESS_TICKS = 30;
  private static final double BUTTON_DEPTH = 2 / 16.0;
  private static final double LEVER_DEPTH = 6 / 16.0;
  private static final double RADIUS = 3 / 16.0;

  private final Blocks blocks;
  private final Map<BlockPos, Integer> ticksUntilRelease = new HashMap<>();

  Switches(Blocks blocks) {
    this.blocks = blocks;
  }

  public static boolean isSwitch(BlockState state) {
    return isLever(state) || state.id().endsWith("_button");
  }

  /** Whether a point, measured from the block's center, is in the small body that sits on the supporting face. */
  public static boolean occupies(BlockState state, Vec3 point) {
    String face = state.property("face");
    double towardSupport = switch (face.equals("wall") ? state.property("facing") : face) {
      case "floor" -> -point.y();
      case "ceiling" -> point.y();
      case "north" -> point.z();
      case "south" -> -point.z();
      case "west" -> point.x();
      default -> -point.x();
    };
    double offCenterSquared = Math.pow(point.length(), 2) - Math.pow(towardSupport, 2);
    double depth = isLever(state) ? LEVER_DEPTH : BUTTON_DEPTH;
    return towardSupport >= 0.5 - depth && offCenterSquared <= RADIUS * RADIUS;
  }

  public void use(BlockPos position) {
    BlockState state = blocks.get(position);
    boolean powered = state.property("powered").equals("true");
    if (isLever(state)) {
      setPowered(position, !powered);
    } else if (isSwitch(state) && !powered) {
      setPowered(position, true);
      boolean isStone = state.id().equals("minecraft:stone_button");
      ticksUntilRelease.put(position, isStone ? STONE_PRESS_TICKS : WOOD_PRESS_TICKS);
    }
  }

  void tick() {
    for (var presses = ticksUntilRelease.entrySet().iterator(); presses.hasNext(); ) {
      var press = presses.next();
      press.setValue(press.getValue() - 1);
      if (press.getValue() > 0) continue;
      if (isSwitch(blocks.get(press.getKey()))) setPowered(press.getKey(), false);
      presses.remove();
    }
  }

  private void setPowered(BlockPos position, boolean powered) {
    BlockState state = blocks.get(position);
    var properties = new HashMap<>(state.properties());
    properties.put("powered", Boolean.toString(powered));
    blocks.set(position, new BlockState(state.id(), properties));
  }

  private static boolean isLever(BlockState state) {
    return state.id().equals("minecraft:lever");
  }
}
