package standin.world;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import standin.nbt.Compound;

/** The blocks that differ from the generated terrain. */
public final class Blocks {
  private final Map<BlockPos, BlockState> placed = new LinkedHashMap<>();
  private final Generator generator;

  Blocks(Generator generator, Compound saved) {
    this.generator = generator;
    for (Compound block : saved.list("blocks", Compound.class)) {
      List<Integer> at = block.list("pos", Integer.class);
      var properties = new HashMap<String, String>();
      Compound savedProperties = block.compound("Properties");
      for (String name : savedProperties.keySet()) properties.put(name, savedProperties.text(name));
      placed.put(new BlockPos(at.get(0), at.get(1), at.get(2)), new BlockState(block.text("Name"), properties));
    }
  }

  public BlockState get(BlockPos position) {
    BlockState state = placed.get(position);
    return state == null ? generator.getBlockAt(position.y()) : state;
  }

  /** Returns whether anything changed. */
  public boolean set(BlockPos position, BlockState state) {
    BlockState before = get(position);
    if (before.matches(state) && state.matches(before)) return false;
    placed.put(position, state);
    return true;
  }

  Compound save() {
    var blocks = new ArrayList<Compound>();
    for (var block : placed.entrySet()) {
      BlockPos at = block.getKey();
      blocks.add(new Compound()
          .with("pos", List.of(at.x(), at.y(), at.z()))
          .with("Name", block.getValue().id())
          .with("Properties", Compound.of(block.getValue().properties())));
    }
    return new Compound().with("blocks", blocks);
  }
}
