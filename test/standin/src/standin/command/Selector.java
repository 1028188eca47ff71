package standin.command;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import standin.entity.Entity;
import standin.entity.EntityTypes;
import standin.entity.Player;
import standin.nbt.Compound;
import standin.nbt.Tags;
import standin.world.Objective;
import standin.world.Vec3;

/** Entities named by a player's name, a UUID or an {@code @} selector. Only those in loaded chunks are seen. */
final class Selector {
  private static final int MAX_NAME_LENGTH = 16;

  private final List<BiPredicate<Source, Entity>> filters = new ArrayList<>();
  /** The values of x, y, z, dx, dy and dz that were given. */
  private final Map<String, Double> region = new HashMap<>();
  private int limit = 1;
  private boolean playersOnly;
  private boolean expectsPlayers;
  private boolean selfOnly;
  private String sort = "arbitrary";

  private Selector(Input in) {
    if (!in.take('@')) {
      readName(in);
      return;
    }
    readKind(in);
    if (in.take('[')) in.readItems(']', () -> readOption(in));
  }

  /** Reads a selector at the cursor, which is already at the start of an argument. */
  static Selector read(Input in) {
    return new Selector(in);
  }

  static Selector entities(Input in) {
    return read(in.next());
  }

  static Selector entity(Input in) {
    Selector selector = entities(in);
    if (selector.limit == 1) return selector;
    throw in.error("Only one entity is allowed, but the provided selector allows more than one");
  }

  static Selector players(Input in) {
    Selector selector = entities(in);
    selector.expectsPlayers = true;
    if (selector.playersOnly || selector.selfOnly) return selector.onlyPlayers();
    throw in.error("Only players may be affected by this command, but the provided selector includes entities");
  }

  List<Entity> find(Source source) {
    var found = new ArrayList<Entity>();
    for (Entity entity : source.world.entities.all()) if (accepts(source, entity)) found.add(entity);
    if (sort.equals("random")) {
      Collections.shuffle(found);
    } else if (!sort.equals("arbitrary")) {
      Vec3 origin = origin(source);
      int direction = sort.equals("nearest") ? 1 : -1;
      found.sort(Comparator.comparingDouble(entity -> direction * entity.position.distanceTo(origin)));
    }
    return found.subList(0, Math.min(limit, found.size()));
  }

  List<Entity> require(Source source) {
    List<Entity> found = find(source);
    if (found.isEmpty()) throw new Failure(expectsPlayers ? "No player was found" : "No entity was found");
    return found;
  }

  Entity one(Source source) {
    return require(source).getFirst();
  }

  private boolean accepts(Source source, Entity entity) {
    if (selfOnly ? entity != source.entity : !source.world.chunks.hasEntities(entity.chunk())) return false;
    for (var filter : filters) if (!filter.test(source, entity)) return false;
    return true;
  }

  private Selector onlyPlayers() {
    playersOnly = true;
    filters.add((source, entity) -> entity instanceof Player);
    return this;
  }

  private void readName(Input in) {
    String name = in.readString();
    if (name.split("-").length == 5) {
      filters.add((source, entity) -> entity.uuid.toString().equalsIgnoreCase(name));
      return;
    }
    if (name.isEmpty() || name.length() > MAX_NAME_LENGTH) throw in.error("Invalid name or UUID");
    onlyPlayers().filters.add((source, entity) -> entity.name().equalsIgnoreCase(name));
  }

  private void readKind(Input in) {
    String kind = in.readUnquoted();
    switch (kind) {
      case "a", "e" -> limit = Integer.MAX_VALUE;
      case "p", "n" -> sort = "nearest";
      case "r" -> sort = "random";
      case "s" -> selfOnly = true;
      default -> throw in.error("Unknown selector type '@" + kind + "'");
    }
    if ("apr".contains(kind)) onlyPlayers();
  }

  private void readOption(Input in) {
    String option = in.readUnquoted();
    in.expect('=');
    switch (option) {
      case "limit" -> limit = in.readInteger();
      case "sort" -> sort = in.readUnquoted();
      case "x", "y", "z" -> region.put(option, in.readDecimal());
      case "dx", "dy", "dz" -> {
        region.put(option, in.readDecimal());
        filters.add(this::touchesBox);
      }
      case "distance" -> {
        Range range = Range.read(in);
        filters.add((source, entity) -> range.contains(entity.position.distanceTo(origin(source))));
      }
      case "scores" -> {
        in.expect('{');
        in.readItems('}', () -> readScore(in));
      }
      default -> {
        boolean negated = in.takeSpaced('!');
        Predicate<Entity> test = readNegatable(option, in, negated);
        filters.add((source, entity) -> test.test(entity) != negated);
      }
    }
    if (limit < 1) throw in.errorHere("Limit must be at least 1");
  }

  private Predicate<Entity> readNegatable(String option, Input in, boolean negated) {
    switch (option) {
      case "type" -> {
        String type = in.readId();
        if (!EntityTypes.exists(type)) throw in.errorHere("Invalid or unknown entity type '" + type + "'");
        playersOnly |= type.equals(Player.TYPE) && !negated;
        return entity -> entity.type.equals(type);
      }
      case "tag" -> {
        String tag = in.readUnquoted();
        return entity -> tag.isEmpty() ? entity.tags.isEmpty() : entity.tags.contains(tag);
      }
      case "name" -> {
        String name = in.readString();
        return entity -> entity.name().equals(name);
      }
      case "gamemode" -> {
        String mode = in.readUnquoted();
        onlyPlayers();
        return entity -> ((Player) entity).gameMode.equals(mode);
      }
      case "nbt" -> {
        Compound pattern = SnbtReader.readCompound(in);
        return entity -> Tags.matches(entity.save(), pattern);
      }
      default -> throw in.errorHere("Unknown option '" + option + "'");
    }
  }

  private void readScore(Input in) {
    String name = in.readUnquoted();
    in.expect('=');
    Range range = Range.read(in);
    filters.add((source, entity) -> {
      Objective objective = source.world.scoreboard.objectives.get(name);
      return objective != null && range.contains(objective.scores.get(entity.scoreHolder()));
    });
  }

  private Vec3 origin(Source source) {
    Vec3 at = source.position;
    return new Vec3(
        region.getOrDefault("x", at.x()), region.getOrDefault("y", at.y()), region.getOrDefault("z", at.z()));
  }

  /** The box reaches one block past its far corner, and any part of the entity's body counts. */
  private boolean touchesBox(Source source, Entity entity) {
    Vec3 offset = entity.position.minus(origin(source));
    return overlaps("dx", offset.x() - Entity.RADIUS, offset.x() + Entity.RADIUS)
        && overlaps("dy", offset.y(), offset.y() + Entity.HEIGHT)
        && overlaps("dz", offset.z() - Entity.RADIUS, offset.z() + Entity.RADIUS);
  }

  private boolean overlaps(String axis, double from, double to) {
    double size = region.getOrDefault(axis, 0.0);
    return to > Math.min(size, 0) && from < Math.max(size, 0) + 1;
  }
}
