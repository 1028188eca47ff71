package standin.command;

import standin.world.BlockPos;
import standin.world.ChunkPos;
import standin.world.Rotation;
import standin.world.Vec3;

/** Three coordinates, each absolute or relative ({@code ~}) to the source. */
public record Coordinates(Axis x, Axis y, Axis z) {
  public static final Coordinates HERE = new Coordinates(Axis.SAME, Axis.SAME, Axis.SAME);

  /** A yaw and a pitch, written as coordinates are. */
  public record Angles(Axis yaw, Axis pitch) {
    public static Angles parse(Input in) {
      return new Angles(Axis.ofPoint(in, false), Axis.ofPoint(in, false));
    }

    public Rotation from(Rotation origin) {
      return Rotation.of(yaw.from(origin.yaw()), pitch.from(origin.pitch()));
    }

    /** Carpet's {@code look} and {@code turn} swap the two angles. The result is neither wrapped nor clamped. */
    public Rotation resolvePitchFirst(Rotation origin) {
      return new Rotation((float) pitch.from(origin.pitch()), (float) yaw.from(origin.yaw()));
    }
  }

  record Axis(boolean relative, double value) {
    static final Axis SAME = new Axis(true, 0);

    static Axis ofBlock(Input in) {
      return in.next().take('~') ? relative(in) : new Axis(false, in.readInteger());
    }

    /** A whole number stands for the middle of its block, where the axis is centered. */
    static Axis ofPoint(Input in, boolean centered) {
      if (in.next().take('~')) return relative(in);
      double value = in.readDecimal();
      return new Axis(false, centered && !in.argument().contains(".") ? value + 0.5 : value);
    }

    private static Axis relative(Input in) {
      return new Axis(true, in.peek() == ' ' ? 0 : in.readDecimal());
    }

    double from(double origin) {
      return relative ? origin + value : value;
    }
  }

  public static boolean isNextArgument(Input in) {
    return in.peekArgument().matches("~.*|-?[0-9.]+");
  }

  static Coordinates ofBlock(Input in) {
    return new Coordinates(Axis.ofBlock(in), Axis.ofBlock(in), Axis.ofBlock(in));
  }

  static Coordinates ofColumn(Input in) {
    return new Coordinates(Axis.ofBlock(in), Axis.SAME, Axis.ofBlock(in));
  }

  public static Coordinates ofPoint(Input in) {
    return new Coordinates(Axis.ofPoint(in, true), Axis.ofPoint(in, false), Axis.ofPoint(in, true));
  }

  public Vec3 point(Source source) {
    Vec3 origin = source.position;
    return new Vec3(x.from(origin.x()), y.from(origin.y()), z.from(origin.z()));
  }

  ChunkPos chunk(Source source) {
    return point(source).block().chunk();
  }

  BlockPos loadedBlock(Source source) {
    BlockPos block = point(source).block();
    if (!source.world.chunks.hasBlocks(block.chunk())) throw new Failure("That position is not loaded");
    if (block.y() < BlockPos.MIN_Y || block.y() > BlockPos.MAX_Y) {
      throw new Failure("That position is out of this world!");
    }
    return block;
  }
}
