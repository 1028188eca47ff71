package standin.world;

/** Degrees. Yaw turns clockwise from south, and a positive pitch looks down. */
public record Rotation(float yaw, float pitch) {
  public static final Rotation SOUTH = new Rotation(0, 0);

  public static Rotation of(double yaw, double pitch) {
    double wrappedYaw = yaw - 360 * Math.floor((yaw + 180) / 360);
    return new Rotation((float) wrappedYaw, (float) Math.clamp(pitch, -90, 90));
  }

  public static Rotation toward(Vec3 offset) {
    double yaw = Math.atan2(-offset.x(), offset.z());
    double pitch = Math.atan2(-offset.y(), Math.hypot(offset.x(), offset.z()));
    return of(Math.toDegrees(yaw), Math.toDegrees(pitch));
  }

  /** A vector of length one. */
  public Vec3 direction() {
    double level = Math.cos(Math.toRadians(pitch));
    double turn = Math.toRadians(yaw);
    return new Vec3(-Math.sin(turn) * level, -Math.sin(Math.toRadians(pitch)), Math.cos(turn) * level);
  }
}
