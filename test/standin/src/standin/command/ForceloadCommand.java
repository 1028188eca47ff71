package standin.command;

import java.util.ArrayList;
import java.util.Set;
import java.util.StringJoiner;
import standin.world.ChunkPos;

final class ForceloadCommand {
  private static final int MAX_CHUNKS = 256;
  private static final String IN_OVERWORLD = " in minecraft:overworld";

  private ForceloadCommand() {}

  static Action parse(Input in) {
    String verb = in.readOneOf("add", "remove", "query");
    if (verb.equals("query")) return ForceloadCommand::query;
    if (verb.equals("remove") && in.accept("all")) return ForceloadCommand::removeAll;
    Coordinates from = Coordinates.ofColumn(in);
    Coordinates to = in.hasMore() ? Coordinates.ofColumn(in) : from;
    return source -> change(source, from.chunk(source), to.chunk(source), verb.equals("add"));
  }

  private static int change(Source source, ChunkPos from, ChunkPos to, boolean add) {
    var low = new ChunkPos(Math.min(from.x(), to.x()), Math.min(from.z(), to.z()));
    var high = new ChunkPos(Math.max(from.x(), to.x()), Math.max(from.z(), to.z()));
    long area = (high.x() - low.x() + 1L) * (high.z() - low.z() + 1L);
    if (area > MAX_CHUNKS) {
      throw new Failure(
          "Too many chunks in the specified area (maximum " + MAX_CHUNKS + ", but specified " + area + ")");
    }
    var changed = new ArrayList<ChunkPos>();
    for (int x = low.x(); x <= high.x(); x++) {
      for (int z = low.z(); z <= high.z(); z++) {
        var chunk = new ChunkPos(x, z);
        if (add ? source.world.chunks.force(chunk) : source.world.chunks.forced().remove(chunk)) changed.add(chunk);
      }
    }
    if (changed.isEmpty()) {
      throw new Failure("No chunks were " + (add ? "marked for" : "removed from") + " force loading");
    }
    String chunks = changed.size() == 1
        ? "chunk " + changed.getFirst() + IN_OVERWORLD
        : changed.size() + " chunks" + IN_OVERWORLD + " from " + low + " to " + high;
    return source.confirmChange(
        add ? "Marked " + chunks + " to be force loaded" : "Unmarked " + chunks + " for force loading", changed.size());
  }

  private static int removeAll(Source source) {
    source.world.chunks.forced().clear();
    return source.confirmChange("Unmarked all force loaded chunks" + IN_OVERWORLD, 0);
  }

  private static int query(Source source) {
    Set<ChunkPos> forced = source.world.chunks.forced();
    if (forced.isEmpty()) return source.reply("No force loaded chunks were found" + IN_OVERWORLD, 0);
    var positions = new StringJoiner(", ");
    for (ChunkPos chunk : forced) positions.add(chunk.toString());
    String count = forced.size() == 1 ? "A force loaded chunk was" : forced.size() + " force loaded chunks were";
    return source.reply(count + " found" + IN_OVERWORLD + " at: " + positions, forced.size());
  }
}
