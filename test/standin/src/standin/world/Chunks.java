package standin.world;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import standin.entity.Player;
import standin.nbt.Compound;

/** Which chunks are loaded. With no player and no forced chunk, none is. */
public final class Chunks {
  private static final int PASSES_UNTIL_ENTITIES_LOAD = 3;

  /** Each forced chunk, with the passes of the server loop left until its entities are there. */
  private final Map<ChunkPos, Integer> forced = new TreeMap<>();
  private final List<Player> players;
  private final int viewDistance;

  Chunks(Compound saved, List<Player> players, int viewDistance) {
    this.players = players;
    this.viewDistance = viewDistance;
    for (Compound ticket : saved.list("tickets", Compound.class)) {
      forced.put(new ChunkPos(ticket.number("x").intValue(), ticket.number("z").intValue()), 0);
    }
  }

  public Set<ChunkPos> forced() {
    return forced.keySet();
  }

  /** Returns whether the chunk was not forced before. */
  public boolean force(ChunkPos chunk) {
    return forced.putIfAbsent(chunk, PASSES_UNTIL_ENTITIES_LOAD) == null;
  }

  public boolean hasBlocks(ChunkPos chunk) {
    return forced.containsKey(chunk) || isNearPlayer(chunk);
  }

  public boolean hasEntities(ChunkPos chunk) {
    return forced.getOrDefault(chunk, -1) == 0 || isNearPlayer(chunk);
  }

  private boolean isNearPlayer(ChunkPos chunk) {
    for (Player player : players) {
      ChunkPos own = player.chunk();
      if (Math.abs(own.x() - chunk.x()) <= viewDistance && Math.abs(own.z() - chunk.z()) <= viewDistance) return true;
    }
    return false;
  }

  /** Loading goes on while the game is frozen. */
  public void continueLoading() {
    for (var chunk : forced.entrySet()) chunk.setValue(Math.max(0, chunk.getValue() - 1));
  }

  Compound save() {
    var tickets = new ArrayList<Compound>();
    for (ChunkPos chunk : forced()) tickets.add(new Compound().with("x", chunk.x()).with("z", chunk.z()));
    return new Compound().with("tickets", tickets);
  }
}
