package standin.carpet;

import carpet.helpers.EntityPlayerActionPack;
import carpet.helpers.EntityPlayerActionPack.ActionType;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import standin.command.Action;
import standin.command.Coordinates;
import standin.command.Failure;
import standin.command.Input;
import standin.command.Source;
import standin.entity.Player;
import standin.world.Rotation;
import standin.world.World;

/** {@code player NAME ...}. Success is an empty reply. */
final class PlayerCommand implements Function<Input, Action> {
  private static final int MAX_NAME_LENGTH = 16;
  /** Simulates the profile lookup, which makes a spawn reply before its player exists. */
  private static final int LOGIN_MILLIS = 30;

  private final Set<String> loggingOn = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

  @Override
  public Action apply(Input in) {
    String name = in.word();
    if (in.accept("spawn")) return spawn(name, in);
    BiConsumer<FakePlayer, Source> order = readOrder(in);
    return source -> {
      FakePlayer player = find(source.world, name);
      if (player == null) throw new Failure("Can only manipulate existing players");
      order.accept(player, source);
      return 1;
    };
  }

  private Action spawn(String name, Input in) {
    boolean hasPosition = in.accept("at");
    Coordinates at = hasPosition ? Coordinates.ofPoint(in) : Coordinates.HERE;
    Coordinates.Angles angles = hasPosition && in.accept("facing") ? Coordinates.Angles.parse(in) : null;
    if (angles != null && in.accept("in")) in.readOneOf("overworld", "minecraft:overworld");
    String mode = (!hasPosition || angles != null) && in.accept("in") ? in.readOneOf(Player.GAME_MODES) : "creative";
    return source -> {
      if (name.length() > MAX_NAME_LENGTH) throw new Failure("Player name: " + name + " is too long");
      if (find(source.world, name) != null) throw new Failure("Player " + name + " is already logged on");
      if (!loggingOn.add(name)) throw new Failure("Player " + name + " is currently logging on");
      var player = new FakePlayer(Profiles.resolveName(name), mode);
      player.teleport(at.point(source), angles == null ? source.rotation : angles.from(source.rotation));
      CompletableFuture.delayedExecutor(LOGIN_MILLIS, TimeUnit.MILLISECONDS, source.server).execute(() -> {
        loggingOn.remove(name);
        player.join(source.world);
      });
      return 1;
    };
  }

  private static BiConsumer<FakePlayer, Source> readOrder(Input in) {
    String verb = in.word();
    return switch (verb) {
      case "use" -> readAction(ActionType.USE, in);
      case "attack" -> readAction(ActionType.ATTACK, in);
      case "jump" -> readAction(ActionType.JUMP, in);
      case "drop" -> readAction(ActionType.DROP_ITEM, in);
      case "dropStack" -> readAction(ActionType.DROP_STACK, in);
      case "swapHands" -> readAction(ActionType.SWAP_HANDS, in);
      case "move" -> move(in.hasMore() ? in.readOneOf("forward", "backward", "left", "right") : "");
      case "look" -> look(in);
      case "turn" -> turn(in);
      case "sneak" -> (player, source) -> player.setMovementMode(true, false);
      case "sprint" -> (player, source) -> player.setMovementMode(false, true);
      case "unsneak" -> (player, source) -> player.setMovementMode(false, player.isSprinting());
      case "unsprint" -> (player, source) -> player.setMovementMode(player.isShiftKeyDown(), false);
      case "stop" -> (player, source) -> player.stop();
      case "kill" -> (player, source) -> player.disconnect(source.world, "Killed");
      default -> throw in.incorrect();
    };
  }

  private static BiConsumer<FakePlayer, Source> readAction(ActionType type, Input in) {
    String mode = in.hasMore() ? in.readOneOf("once", "continuous", "interval") : "once";
    Supplier<EntityPlayerActionPack.Action> createAction = switch (mode) {
      case "once" -> EntityPlayerActionPack.Action::once;
      case "continuous" -> EntityPlayerActionPack.Action::continuous;
      default -> {
        int interval = in.integer(1);
        yield () -> EntityPlayerActionPack.Action.interval(interval);
      }
    };
    return (player, source) -> player.start(type, createAction.get());
  }

  private static BiConsumer<FakePlayer, Source> move(String direction) {
    return (player, source) -> player.move(direction);
  }

  private static BiConsumer<FakePlayer, Source> look(Input in) {
    if (in.accept("at")) {
      Coordinates target = Coordinates.ofPoint(in);
      return (player, source) -> player.rotation = Rotation.toward(target.point(source).minus(player.eyes()));
    }
    if (Coordinates.isNextArgument(in)) {
      Coordinates.Angles angles = Coordinates.Angles.parse(in);
      return (player, source) -> {
        Rotation rotation = angles.resolvePitchFirst(source.rotation);
        player.rotation = Rotation.of(rotation.yaw(), rotation.pitch());
      };
    }
    String direction = in.readOneOf("south", "west", "north", "east", "up", "down");
    return (player, source) -> player.rotation = switch (direction) {
      case "up" -> Rotation.of(player.rotation.yaw(), -90);
      case "down" -> Rotation.of(player.rotation.yaw(), 90);
      default -> Rotation.of(90 * List.of("south", "west", "north", "east").indexOf(direction), 0);
    };
  }

  private static BiConsumer<FakePlayer, Source> turn(Input in) {
    if (Coordinates.isNextArgument(in)) {
      Coordinates.Angles angles = Coordinates.Angles.parse(in);
      return (player, source) -> rotatePlayer(player, angles.resolvePitchFirst(source.rotation));
    }
    int quarterTurns = 1 + List.of("right", "back", "left").indexOf(in.readOneOf("right", "back", "left"));
    return (player, source) -> rotatePlayer(player, new Rotation(90 * quarterTurns, 0));
  }

  private static void rotatePlayer(FakePlayer player, Rotation delta) {
    player.rotation = Rotation.of(player.rotation.yaw() + delta.yaw(), player.rotation.pitch() + delta.pitch());
  }

  private static FakePlayer find(World world, String name) {
    for (Player player : world.entities.players()) if (player.name().equalsIgnoreCase(name)) return (FakePlayer) player;
    return null;
  }
}
