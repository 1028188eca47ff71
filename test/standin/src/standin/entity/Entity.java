package standin.entity;

import java.nio.ByteBuffer;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import net.minecraft.network.chat.Component;
import net.minecraft.world.level.storage.TagValueInput;
import net.minecraft.world.level.storage.TagValueOutput;
import standin.nbt.Compound;
import standin.nbt.NumberArray;
import standin.nbt.Tags;
import standin.world.BlockPos;
import standin.world.BlockTypes;
import standin.world.Blocks;
import standin.world.ChunkPos;
import standin.world.Rotation;
import standin.world.Vec3;
import standin.world.World;

/** An entity. Every type has a player's bounding box, and only gravity and explosions move it. */
public class Entity extends net.minecraft.world.entity.Entity {
  public static final double RADIUS = 0.3;
  public static final double HEIGHT = 1.8;
  private static final double GRAVITY = 0.08;
  private static final double DRAG = 0.98;
  private static final int VOID_Y = BlockPos.MIN_Y - 64;
  private static final short TNT_FUSE_TICKS = 80;
  private static final double BLAST_RADIUS = 4;
  private static final double BLAST_SPEED = 1;
  /** Not {@link UUID#randomUUID}, whose security provider is slow to start. */
  private static final Random UUIDS = new Random();

  public final String type;
  public final UUID uuid;
  public final Set<String> tags = new LinkedHashSet<>();
  public Vec3 position = new Vec3(0, 0, 0);
  public Rotation rotation = Rotation.SOUTH;
  double verticalSpeed;
  boolean onGround;
  boolean isRemoved;
  /** The NBT that was last loaded, for the keys that have no field here. */
  private Compound data = new Compound();

  Entity(String type, UUID uuid) {
    this.type = type;
    this.uuid = uuid;
  }

  public static Entity create(String type, Compound data) {
    var bits = ByteBuffer.allocate(16);
    List<Integer> given = data.list("UUID", Integer.class);
    for (int index = 0; index < 4; index++) bits.putInt(given.size() == 4 ? given.get(index) : UUIDS.nextInt());
    var entity = new Entity(type, new UUID(bits.getLong(0), bits.getLong(8)));
    entity.load(data);
    if (type.equals("minecraft:tnt")) entity.data.putIfAbsent("fuse", TNT_FUSE_TICKS);
    return entity;
  }

  public String name() {
    return Tags.getPlainText(data.getOrDefault("CustomName", EntityTypes.displayName(type)));
  }

  @Override
  public Component getName() {
    return Component.literal(name());
  }

  @Override
  public String getStringUUID() {
    return uuid.toString();
  }

  @Override
  public boolean isRemoved() {
    return isRemoved;
  }

  @Override
  public void saveWithoutId(TagValueOutput output) {
    output.buildResult().members().putAll(save());
  }

  @Override
  public void load(TagValueInput input) {
    load(input.tag().members());
  }

  public String scoreHolder() {
    return uuid.toString();
  }

  public ChunkPos chunk() {
    return position.block().chunk();
  }

  public void teleport(Vec3 destination, Rotation facing) {
    position = destination;
    rotation = facing;
    verticalSpeed = 0;
  }

  /** @param cause the end of the death message, which only a player's death prints */
  public void die(World world, String cause) {
    world.entities.remove(this);
    world.scoreboard.removeHolder(scoreHolder());
  }

  void tick(World world) {
    if (hasWeight()) fall(world.blocks);
    if (position.y() < VOID_Y) die(world, "fell out of the world");
    if (data.get("fuse") instanceof Number fuse) {
      data.put("fuse", (short) (fuse.intValue() - 1));
      if (fuse.intValue() <= 1) explode(world);
    }
  }

  /** An entity that ticks after this one moves in the same tick, and an earlier one in the next tick. */
  private void explode(World world) {
    die(world, "blew up");
    for (Entity entity : world.entities.all()) {
      if (entity.position.distanceTo(position) < BLAST_RADIUS) entity.verticalSpeed += BLAST_SPEED;
    }
  }

  boolean hasWeight() {
    return !EntityTypes.isWeightless(type) && !data.flag("NoGravity") && !data.flag("NoAI") && !data.flag("Marker");
  }

  private void fall(Blocks blocks) {
    double targetY = position.y() + verticalSpeed;
    onGround = false;
    for (double floor = Math.floor(position.y()); floor >= targetY && verticalSpeed <= 0 && !onGround; floor--) {
      onGround = !fits(blocks, new Vec3(position.x(), floor - 1, position.z()), 0);
      if (onGround) targetY = floor;
    }
    var target = new Vec3(position.x(), targetY, position.z());
    boolean hitsCeiling = verticalSpeed > 0 && !fits(blocks, target, HEIGHT);
    if (!hitsCeiling) position = target;
    verticalSpeed = ((onGround || hitsCeiling ? 0 : verticalSpeed) - GRAVITY) * DRAG;
  }

  /** Whether a body of that height, with its feet there, touches no solid block. */
  static boolean fits(Blocks blocks, Vec3 feet, double height) {
    BlockPos low = feet.plus(-RADIUS, 0, -RADIUS).block();
    BlockPos high = feet.plus(RADIUS, height, RADIUS).block();
    for (BlockPos block : BlockPos.between(low, high)) if (BlockTypes.isSolid(blocks.get(block).id())) return false;
    return true;
  }

  public Compound save() {
    var bits = ByteBuffer.allocate(16).putLong(uuid.getMostSignificantBits()).putLong(uuid.getLeastSignificantBits());
    Compound saved = Tags.copy(data)
        .with("Pos", List.of(position.x(), position.y(), position.z()))
        .with("Motion", List.of(0.0, verticalSpeed, 0.0))
        .with("Rotation", List.of(rotation.yaw(), rotation.pitch()))
        .with("OnGround", onGround)
        .with("UUID", new NumberArray('I', List.of(bits.getInt(0), bits.getInt(4), bits.getInt(8), bits.getInt(12))))
        .with("Tags", List.copyOf(tags));
    if (tags.isEmpty()) saved.remove("Tags");
    return Tags.copy(saved);
  }

  public void load(Compound saved) {
    data = Tags.copy(saved);
    List<Number> at = saved.list("Pos", Number.class);
    if (at.size() == 3) position = new Vec3(at.get(0).doubleValue(), at.get(1).doubleValue(), at.get(2).doubleValue());
    List<Number> motion = saved.list("Motion", Number.class);
    if (motion.size() == 3) verticalSpeed = motion.get(1).doubleValue();
    List<Number> angles = saved.list("Rotation", Number.class);
    if (angles.size() == 2) rotation = Rotation.of(angles.get(0).doubleValue(), angles.get(1).doubleValue());
    onGround = saved.flag("OnGround");
    tags.clear();
    tags.addAll(saved.list("Tags", String.class));
  }
}
