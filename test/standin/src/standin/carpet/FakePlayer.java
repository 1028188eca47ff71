package standin.carpet;

import carpet.helpers.EntityPlayerActionPack;
import carpet.helpers.EntityPlayerActionPack.Action;
import carpet.helpers.EntityPlayerActionPack.ActionType;
import carpet.patches.EntityPlayerMPFake;
import java.util.Optional;
import standin.world.BlockPos;
import standin.world.BlockState;
import standin.world.BlockTypes;
import standin.world.Rotation;
import standin.world.Switches;
import standin.world.Vec3;
import standin.world.World;

/** A player that performs its actions on game ticks, and so does not move while the game is frozen. */
final class FakePlayer extends EntityPlayerMPFake {
  private static final double REACH = 4.5;
  private static final double RAY_STEP = 1 / 64.0;
  private static final double WALK_SPEED = 0.2159;
  private static final double SPRINT_SPEED = 0.2806;
  private static final double SNEAK_SPEED = 0.0648;
  private static final int USE_COOLDOWN_TICKS = 3;
  private static final int BREAK_DELAY_TICKS = 5;

  private final EntityPlayerActionPack pack = new EntityPlayerActionPack();

  FakePlayer(String name, String gameMode) {
    super(name, gameMode);
  }

  public EntityPlayerActionPack getActionPack() {
    return pack;
  }

  void start(ActionType type, Action action) {
    if (pack.actions.put(type, action) != null) release(type);
  }

  /** Forward and sideways movement combine. No direction ends both. */
  void move(String direction) {
    switch (direction) {
      case "forward" -> pack.forward = 1;
      case "backward" -> pack.forward = -1;
      case "right" -> pack.strafing = -1;
      case "left" -> pack.strafing = 1;
      default -> {
        pack.forward = pack.strafing = 0;
        setMovementMode(false, false);
      }
    }
  }

  void setMovementMode(boolean sneaking, boolean sprinting) {
    pack.sneaking = sneaking;
    pack.sprinting = sprinting;
    setShiftKeyDown(sneaking);
    setSprinting(sprinting);
  }

  void stop() {
    pack.actions.keySet().forEach(this::release);
    pack.actions.clear();
    move("");
  }

  /** As in Carpet, a finished action stays in the map until the next tick. */
  @Override
  protected void act(World world) {
    pack.actions.values().removeIf(action -> action.done);
    pack.actions.forEach((type, action) -> {
      boolean isDue = action.advanceTick();
      if (!action.isContinuous) release(type);
      if (isDue) perform(type, action, world);
      if (action.done) release(type);
    });
    if (pack.forward == 0 && pack.strafing == 0) return;
    double offset = Math.toDegrees(Math.atan2(0 - pack.strafing, pack.forward));
    Vec3 heading = Rotation.of(rotation.yaw() + offset, 0).direction();
    double speed = pack.sneaking ? SNEAK_SPEED : isSprinting() ? SPRINT_SPEED : WALK_SPEED;
    walk(world, heading.x() * speed, heading.z() * speed);
  }

  /** The actions on items do nothing. */
  private void perform(ActionType type, Action action, World world) {
    switch (type) {
      case JUMP -> {
        if (action.limit == 1) jump(world);
        else jumping = true;
      }
      case USE -> {
        if (pack.itemUseCooldown > 0) pack.itemUseCooldown--;
        else findTargetedBlock(world).ifPresent(target -> useBlock(world, target));
      }
      case ATTACK -> findTargetedBlock(world).ifPresent(target -> attackBlock(world, target));
      default -> {}
    }
  }

  /** Releases the key of an action. */
  private void release(ActionType type) {
    switch (type) {
      case JUMP -> jumping = false;
      case USE -> pack.itemUseCooldown = 0;
      case ATTACK -> pack.currentBlock = null;
      default -> {}
    }
  }

  private void useBlock(World world, BlockPos target) {
    if (Switches.isSwitch(world.blocks.get(target))) pack.itemUseCooldown = USE_COOLDOWN_TICKS;
    world.switches.use(target);
  }

  /** Mining in survival mode starts, and never finishes. */
  private void attackBlock(World world, BlockPos target) {
    if (pack.blockHitDelay > 0) pack.blockHitDelay--;
    else if (gameMode.equals("survival")) pack.currentBlock = target;
    else if (gameMode.equals("creative")) {
      world.blocks.set(target, BlockState.AIR);
      pack.blockHitDelay = BREAK_DELAY_TICKS;
    }
  }

  private Optional<BlockPos> findTargetedBlock(World world) {
    Vec3 direction = rotation.direction();
    for (double distance = 0; distance <= REACH; distance += RAY_STEP) {
      Vec3 point = eyes().plus(direction.x() * distance, direction.y() * distance, direction.z() * distance);
      BlockPos at = point.block();
      BlockState state = world.blocks.get(at);
      boolean hit = Switches.isSwitch(state)
          ? Switches.occupies(state, point.minus(at.center()))
          : BlockTypes.isSolid(state.id());
      if (hit) return Optional.of(at);
    }
    return Optional.empty();
  }
}
