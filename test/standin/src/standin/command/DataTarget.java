package standin.command;

import java.util.function.Consumer;
import standin.entity.Entity;
import standin.entity.Player;
import standin.nbt.Compound;
import standin.nbt.Tags;

/** A storage or an entity, as {@code data} and {@code execute} name one. */
@FunctionalInterface
interface DataTarget {
  /** A copy of the target's data, how to write it back, and its name in replies. */
  record Holder(Compound data, Consumer<Compound> writer, String contentsLabel, String modifiedMessage) {}

  Holder resolve(Source source);

  /** Reads what follows the word {@code storage} or {@code entity}. */
  static DataTarget parse(String kind, Input in) {
    if (kind.equals("entity")) {
      Selector selector = Selector.entity(in);
      return source -> of(selector.one(source));
    }
    String id = in.id();
    return source -> new Holder(
        Tags.copy(source.world.storage.compound(id)),
        data -> source.world.storage.put(id, data),
        "Storage " + id + " has the following contents: ",
        "Modified storage " + id);
  }

  static DataTarget parse(Input in) {
    return parse(in.readOneOf("storage", "entity"), in);
  }

  private static Holder of(Entity entity) {
    Consumer<Compound> writer = data -> {
      if (entity instanceof Player) throw new Failure("Unable to modify player data");
      entity.load(data);
    };
    String name = entity.name();
    return new Holder(
        entity.save(), writer, name + " has the following entity data: ", "Modified entity data of " + name);
  }
}
