package standin.entity;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.UUID;
import net.minecraft.world.entity.Pose;
import net.minecraft.world.item.ItemStack;
import standin.common.Log;
import standin.nbt.Compound;
import standin.world.Scoreboard;
import standin.world.Vec3;
import standin.world.World;

/** A player entity. No client can connect, so a mod controls it. It disconnects when it dies. */
public abstract class Player extends Entity {
  public static final String TYPE = "minecraft:player";
  public static final String[] GAME_MODES = {"survival", "creative", "adventure", "spectator"};
  private static final double EYE_HEIGHT = 1.62;
  private static final double CROUCHING_EYE_HEIGHT = 1.27;
  private static final double JUMP_SPEED = 0.42;
  private static final int JUMP_DELAY_TICKS = 10;

  public String gameMode;
  public ItemStack mainHandItem = ItemStack.EMPTY;
  private final String name;

  // As in the game, a save omits these fields.
  protected boolean jumping;
  protected int attackStrengthTicker;
  private int noJumpDelay;
  private ItemStack lastItemInMainHand = ItemStack.EMPTY;
  private Pose pose = Pose.STANDING;
  private boolean isShiftKeyDown;
  private boolean isSprinting;

  protected Player(String name, String gameMode) {
    super(TYPE, UUID.nameUUIDFromBytes(("OfflinePlayer:" + name).getBytes(UTF_8)));
    this.name = name;
    this.gameMode = gameMode;
  }

  /** Called on each tick of the game, before gravity. */
  protected abstract void act(World world);

  @Override
  void tick(World world) {
    act(world);
    detectEquipmentUpdates();
    noJumpDelay = jumping ? Math.max(noJumpDelay - 1, 0) : 0;
    if (jumping && onGround && noJumpDelay == 0) {
      jump(world);
      noJumpDelay = JUMP_DELAY_TICKS;
    }
    super.tick(world);
    attackStrengthTicker = lastItemInMainHand.equals(mainHandItem) ? attackStrengthTicker + 1 : 0;
    lastItemInMainHand = mainHandItem;
    pose = isShiftKeyDown ? Pose.CROUCHING : Pose.STANDING;
  }

  /** Does nothing, since no item has attribute modifiers. */
  private void detectEquipmentUpdates() {}

  public ItemStack getMainHandItem() {
    return mainHandItem;
  }

  public Pose getPose() {
    return pose;
  }

  public void setPose(Pose pose) {
    this.pose = pose;
  }

  public boolean isShiftKeyDown() {
    return isShiftKeyDown;
  }

  public void setShiftKeyDown(boolean isShiftKeyDown) {
    this.isShiftKeyDown = isShiftKeyDown;
  }

  public boolean isSprinting() {
    return isSprinting;
  }

  public void setSprinting(boolean isSprinting) {
    this.isSprinting = isSprinting;
  }

  public boolean isSwimming() {
    return false;
  }

  public boolean isUsingItem() {
    return false;
  }

  @Override
  boolean hasWeight() {
    return !gameMode.equals("spectator");
  }

  public Vec3 eyes() {
    return position.plus(0, pose == Pose.CROUCHING ? CROUCHING_EYE_HEIGHT : EYE_HEIGHT, 0);
  }

  /** Moves along each axis on which no block is in the way. */
  protected void walk(World world, double dx, double dz) {
    if (fits(world.blocks, position.plus(dx, 0, 0), HEIGHT)) position = position.plus(dx, 0, 0);
    if (fits(world.blocks, position.plus(0, 0, dz), HEIGHT)) position = position.plus(0, 0, dz);
  }

  protected void jump(World world) {
    if (!onGround) return;
    verticalSpeed = JUMP_SPEED;
    world.scoreboard.incrementScores(Scoreboard.JUMPS, name);
  }

  public void join(World world) {
    world.entities.add(this);
    String positionText = "(" + position.x() + ", " + position.y() + ", " + position.z() + ")";
    Log.info(name + "[local] logged in with entity id " + world.entities.all().size() + " at " + positionText);
    Log.info(name + " joined the game");
  }

  public void disconnect(World world, String reason) {
    world.entities.remove(this);
    Log.info(name + " lost connection: " + reason);
    Log.info(name + " left the game");
  }

  @Override
  public void die(World world, String cause) {
    Log.info(name + " " + cause);
    world.scoreboard.incrementScores(Scoreboard.DEATHS, name);
    disconnect(world, name + " died");
  }

  @Override
  public Compound save() {
    Compound saved = super.save().with("Health", 20f).with("playerGameType", List.of(GAME_MODES).indexOf(gameMode));
    saved.remove("Inventory");
    if (mainHandItem.isEmpty()) return saved;
    return saved.with("Inventory", List.of(new Compound().with("Slot", (byte) 0).with("id", mainHandItem.id())));
  }

  @Override
  public void load(Compound saved) {
    super.load(saved);
    List<Compound> stacks = saved.list("Inventory", Compound.class);
    mainHandItem = stacks.isEmpty() ? ItemStack.EMPTY : new ItemStack(String.valueOf(stacks.getFirst().get("id")));
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public String scoreHolder() {
    return name;
  }
}
