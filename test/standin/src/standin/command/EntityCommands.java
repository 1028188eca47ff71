package standin.command;

import java.util.List;
import net.minecraft.world.item.ItemStack;
import standin.entity.Entity;
import standin.entity.EntityTypes;
import standin.entity.Player;
import standin.nbt.Compound;
import standin.server.Decimals;
import standin.world.Ids;
import standin.world.Vec3;

final class EntityCommands {
  private EntityCommands() {}

  /** Does not check that the chunk is loaded, and neither does the real command. */
  static Action parseSummon(Input in) {
    String type = in.id();
    if (!EntityTypes.exists(type)) throw in.error("Can't find element '" + type + "' of type 'minecraft:entity_type'");
    Coordinates at = in.hasMore() ? Coordinates.ofPoint(in) : Coordinates.HERE;
    Compound data = in.hasMore() ? SnbtReader.readCompound(in.next()) : new Compound();
    return source -> {
      if (type.equals(Player.TYPE)) throw new Failure("Unable to summon entity");
      if (EntityTypes.isMonster(type) && source.world.difficulty.equals("peaceful")) {
        throw new Failure("Monsters cannot be summoned in Peaceful difficulty");
      }
      Entity entity = Entity.create(type, data);
      entity.position = at.point(source);
      if (!source.world.entities.add(entity)) throw new Failure("Unable to summon entity due to duplicate UUIDs");
      return source.confirmChange("Summoned new " + entity.name(), 1);
    };
  }

  static Action parseKill(Input in) {
    Selector targets = in.hasMore() ? Selector.entities(in) : null;
    return source -> {
      List<Entity> entities = targets == null ? List.of(source.entity()) : targets.require(source);
      for (Entity entity : entities) entity.die(source.world, "was killed");
      return source.confirmChange("Killed " + describeEntities(entities, "entities"), entities.size());
    };
  }

  static Action parseTeleport(Input in) {
    Selector targets = Coordinates.isNextArgument(in) ? null : Selector.entities(in);
    if (!Coordinates.isNextArgument(in)) return teleportToEntity(targets, Selector.entity(in));
    Coordinates destination = Coordinates.ofPoint(in);
    Coordinates.Angles angles = in.hasMore() ? Coordinates.Angles.parse(in) : null;
    return source -> {
      List<Entity> entities = targets == null ? List.of(source.entity()) : targets.require(source);
      Vec3 to = destination.point(source);
      for (Entity entity : entities) {
        entity.teleport(to, angles == null ? entity.rotation : angles.from(source.rotation));
      }
      String positionText = Decimals.format(to.x(), 6) + ", " + Decimals.format(to.y(), 6) + ", " + Decimals.format(to.z(), 6);
      return source.confirmChange("Teleported " + describeEntities(entities, "entities") + " to " + positionText, entities.size());
    };
  }

  private static Action teleportToEntity(Selector targets, Selector destination) {
    return source -> {
      List<Entity> entities = targets.require(source);
      Entity to = destination.one(source);
      for (Entity entity : entities) entity.teleport(to.position, to.rotation);
      return source.confirmChange("Teleported " + describeEntities(entities, "entities") + " to " + to.name(), entities.size());
    };
  }

  static Action parseTag(Input in) {
    Selector targets = Selector.entities(in);
    boolean adds = in.readOneOf("add", "remove").equals("add");
    String tag = in.next().readUnquoted();
    return source -> {
      List<Entity> entities = targets.require(source);
      int changed = 0;
      for (Entity entity : entities) if (adds ? entity.tags.add(tag) : entity.tags.remove(tag)) changed++;
      if (changed == 0 && adds) throw new Failure("Target either already has the tag or has too many tags");
      if (changed == 0) throw new Failure("Target does not have this tag");
      String change = adds ? "Added tag '" + tag + "' to " : "Removed tag '" + tag + "' from ";
      return source.confirmChange(change + describeEntities(entities, "entities"), changed);
    };
  }

  static Action parseGamemode(Input in) {
    String mode = in.readOneOf(Player.GAME_MODES);
    Selector targets = in.hasMore() ? Selector.players(in) : null;
    return source -> {
      int changed = 0;
      for (Entity entity : targets == null ? List.of(source.player()) : targets.require(source)) {
        var player = (Player) entity;
        if (player.gameMode.equals(mode)) continue;
        player.gameMode = mode;
        changed += source.confirmChange("Set " + player.name() + "'s game mode to " + Ids.formatDisplayName(mode) + " Mode", 1);
      }
      return changed;
    };
  }

  static Action parseItem(Input in) {
    in.readOneOf("replace");
    in.readOneOf("entity");
    Selector targets = Selector.players(in);
    in.readOneOf("weapon.mainhand");
    in.readOneOf("with");
    var stack = new ItemStack(in.id());
    return source -> {
      List<Entity> entities = targets.require(source);
      for (Entity entity : entities) ((Player) entity).mainHandItem = stack;
      return source.confirmChange("Replaced a slot on " + describeEntities(entities, "entities"), entities.size());
    };
  }

  static String describeEntities(List<Entity> entities, String plural) {
    return entities.size() == 1 ? entities.getFirst().name() : entities.size() + " " + plural;
  }
}
