package standin.world;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import standin.nbt.Compound;
import standin.nbt.NbtFile;

/** A save in the 26.2 layout. Every file is gzipped NBT, including those that the real game writes as Anvil. */
public record WorldDirectory(String name, Path root, FileChannel sessionLock) {
  public static final List<String> DIMENSIONS = List.of("overworld", "the_nether", "the_end");

  public static WorldDirectory lock(String name) throws IOException {
    Path root = Path.of(name);
    if (!Files.isDirectory(root)) Files.createDirectories(root);
    assertNoSymbolicLinks(root);
    Path lockFile = root.resolve("session.lock");
    var channel = FileChannel.open(lockFile, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
    if (channel.tryLock() == null) {
      throw new IOException(lockFile.toAbsolutePath() + ": already locked (possibly by other Minecraft instance?)");
    }
    channel.write(ByteBuffer.wrap("☃".getBytes(UTF_8)));
    return new WorldDirectory(name, root, channel);
  }

  private static void assertNoSymbolicLinks(Path directory) throws IOException {
    for (String name : directory.toFile().list()) {
      Path path = directory.resolve(name);
      if (Files.isSymbolicLink(path)) {
        throw new IOException("Found forbidden symlinks: " + path + "->" + Files.readSymbolicLink(path));
      }
      if (Files.isDirectory(path)) assertNoSymbolicLinks(path);
    }
  }

  static String getDimensionPath(String dimension, String path) {
    return "dimensions/minecraft/" + dimension + "/" + path;
  }

  /** A missing file reads as empty. */
  Compound read(String path) throws IOException {
    Path file = root.resolve(path);
    return Files.exists(file) ? NbtFile.read(file) : new Compound();
  }

  void write(String path, Compound content) throws IOException {
    Path file = root.resolve(path);
    if (!Files.isDirectory(file.getParent())) Files.createDirectories(file.getParent());
    NbtFile.write(file, content);
  }
}
