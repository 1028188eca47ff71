package standin.world;

public record ChunkPos(int x, int z) implements Comparable<ChunkPos> {
  @Override
  public int compareTo(ChunkPos other) {
    return z == other.z ? Integer.compare(x, other.x) : Integer.compare(z, other.z);
  }

  @Override
  public String toString() {
    return "[" + x + ", " + z + "]";
  }
}
