package standin.command;

import java.util.HashMap;
import java.util.List;
import standin.world.BlockPos;
import standin.world.BlockState;
import standin.world.BlockTypes;
import standin.world.Blocks;

final class BlockCommands {
  private BlockCommands() {}

  static Action parseSetblock(Input in) {
    Coordinates at = Coordinates.ofBlock(in);
    BlockState state = readBlockState(in);
    BlockState only = readFilter(in);
    return source -> {
      BlockPos position = at.loadedBlock(source);
      if (!placeBlock(source.world.blocks, position, state, only)) throw new Failure("Could not set the block");
      return source.confirmChange("Changed the block at " + position, 1);
    };
  }

  static Action parseFill(Input in) {
    Coordinates from = Coordinates.ofBlock(in);
    Coordinates to = Coordinates.ofBlock(in);
    BlockState state = readBlockState(in);
    BlockState only = in.accept("replace") && in.hasMore() ? readBlockState(in) : readFilter(in);
    return source -> {
      int filled = 0;
      for (BlockPos position : box(source, from.loadedBlock(source), to.loadedBlock(source))) {
        if (placeBlock(source.world.blocks, position, state, only)) filled++;
      }
      if (filled == 0) throw new Failure("No blocks were filled");
      return source.confirmChange("Successfully filled " + filled + " block(s)", filled);
    };
  }

  private static List<BlockPos> box(Source source, BlockPos from, BlockPos to) {
    var low = new BlockPos(Math.min(from.x(), to.x()), Math.min(from.y(), to.y()), Math.min(from.z(), to.z()));
    var high = new BlockPos(Math.max(from.x(), to.x()), Math.max(from.y(), to.y()), Math.max(from.z(), to.z()));
    long volume = (high.x() - low.x() + 1L) * (high.y() - low.y() + 1L) * (high.z() - low.z() + 1L);
    int limit = source.world.rules.number("max_block_modifications").intValue();
    if (volume > limit) {
      throw new Failure("Too many blocks in the specified area (maximum " + limit + ", but specified " + volume + ")");
    }
    return BlockPos.between(low, high);
  }

  /** The block that may be replaced, or null for any. */
  private static BlockState readFilter(Input in) {
    return in.hasMore() && in.readOneOf("replace", "destroy", "keep").equals("keep") ? BlockState.AIR : null;
  }

  private static boolean placeBlock(Blocks blocks, BlockPos position, BlockState state, BlockState only) {
    return (only == null || blocks.get(position).matches(only)) && blocks.set(position, state);
  }

  static BlockState readBlockState(Input in) {
    String id = in.id();
    if (!BlockTypes.exists(id)) throw in.error("Unknown block type '" + id + "'");
    var properties = new HashMap<String, String>();
    if (in.take('[')) {
      in.readItems(']', () -> {
        String name = in.readUnquoted();
        in.expect('=');
        properties.put(name, in.readString());
      });
    }
    return new BlockState(id, properties);
  }
}
