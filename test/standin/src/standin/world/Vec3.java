package standin.world;

public record Vec3(double x, double y, double z) {
  public Vec3 plus(double dx, double dy, double dz) {
    return new Vec3(x + dx, y + dy, z + dz);
  }

  public Vec3 minus(Vec3 other) {
    return plus(-other.x, -other.y, -other.z);
  }

  double length() {
    return Math.sqrt(x * x + y * y + z * z);
  }

  public double distanceTo(Vec3 other) {
    return minus(other).length();
  }

  public BlockPos block() {
    return new BlockPos((int) Math.floor(x), (int) Math.floor(y), (int) Math.floor(z));
  }
}
