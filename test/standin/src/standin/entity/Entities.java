package standin.entity;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import net.minecraft.world.level.entity.EntityTickList;
import standin.nbt.Compound;
import standin.world.Chunks;
import standin.world.World;

/** Every entity of the world, loaded or not. As in the game, selectors and ticks each have their own order. */
public final class Entities {
  private final Map<UUID, Entity> byUuid = new LinkedHashMap<>();
  private final Map<UUID, Entity> tickOrder = new LinkedHashMap<>();
  private final List<Player> players = new ArrayList<>();

  /** Lists the entities whose chunks are loaded. */
  private record TickList(Map<UUID, Entity> order, Chunks chunks) implements EntityTickList {
    @Override
    public void forEach(Consumer<net.minecraft.world.entity.Entity> action) {
      for (Entity entity : List.copyOf(order.values())) if (chunks.hasEntities(entity.chunk())) action.accept(entity);
    }
  }

  private record SelectorView(Map<UUID, Entity> order) implements Iterable<Entity> {
    @Override
    public Iterator<Entity> iterator() {
      return order.values().iterator();
    }
  }

  public Entities(Compound saved) {
    for (Compound entity : saved.list("Entities", Compound.class)) {
      add(Entity.create((String) entity.remove("id"), entity));
    }
  }

  /** Entities are saved by chunk and section, which loses their order. Players are saved separately. */
  public Compound save() {
    var saved = new ArrayList<Compound>();
    var bySection = Comparator.comparing(Entity::chunk).thenComparing(entity -> entity.position.block().y() >> 4);
    for (Entity entity : all().stream().sorted(bySection).toList()) {
      if (!(entity instanceof Player)) saved.add(entity.save().with("id", entity.type));
    }
    return new Compound().with("Entities", saved);
  }

  public Collection<Entity> all() {
    return byUuid.values();
  }

  public Iterable<Entity> createSelectorView() {
    return new SelectorView(byUuid);
  }

  public EntityTickList createTickList(Chunks chunks) {
    return new TickList(tickOrder, chunks);
  }

  public List<Player> players() {
    return players;
  }

  /** Returns false if the UUID is already in use. */
  public boolean add(Entity entity) {
    if (byUuid.putIfAbsent(entity.uuid, entity) != null) return false;
    tickOrder.put(entity.uuid, entity);
    if (entity instanceof Player player) players.add(player);
    return true;
  }

  void remove(Entity entity) {
    entity.isRemoved = true;
    byUuid.remove(entity.uuid);
    tickOrder.remove(entity.uuid);
    players.remove(entity);
  }

  public void tick(World world) {
    createTickList(world.chunks).forEach(entity -> ((Entity) entity).tick(world));
  }
}
