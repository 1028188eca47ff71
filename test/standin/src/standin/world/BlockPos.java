package standin.world;

import java.util.ArrayList;
import java.util.List;

public record BlockPos(int x, int y, int z) {
  public static final int MIN_Y = -64;
  public static final int MAX_Y = 319;

  /** The blocks of the box with these lowest and highest corners. */
  public static List<BlockPos> between(BlockPos low, BlockPos high) {
    var blocks = new ArrayList<BlockPos>();
    for (int x = low.x; x <= high.x; x++) {
      for (int y = low.y; y <= high.y; y++) {
        for (int z = low.z; z <= high.z; z++) blocks.add(new BlockPos(x, y, z));
      }
    }
    return blocks;
  }

  public Vec3 center() {
    return new Vec3(x + 0.5, y + 0.5, z + 0.5);
  }

  public ChunkPos chunk() {
    return new ChunkPos(x >> 4, z >> 4);
  }

  // A record's own equals and hashCode take tens of milliseconds to link.
  @Override
  public boolean equals(Object other) {
    return other instanceof BlockPos that && x == that.x && y == that.y && z == that.z;
  }

  @Override
  public int hashCode() {
    return (x * 961 + z) * 961 + y;
  }

  @Override
  public String toString() {
    return x + ", " + y + ", " + z;
  }
}
