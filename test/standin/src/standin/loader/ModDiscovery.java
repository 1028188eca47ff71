package standin.loader;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipInputStream;
import net.fabricmc.loader.impl.FormattedException;
import standin.common.Json;
import standin.common.Log;

/** Reads the jars of the mods directory, unpacking nested ones into {@code .fabric/processedMods}. */
public final class ModDiscovery {
  private static final Path PROCESSED = Path.of(".fabric", "processedMods");

  private final List<Mod> mods = new ArrayList<>();
  private final List<String> plainJars = new ArrayList<>();

  public ModDiscovery(Mod game, Mod loader) {
    String javaVersion = System.getProperty("java.specification.version");
    mods.addAll(List.of(game, loader, Mod.builtIn("java", System.getProperty("java.vm.name"), javaVersion)));
  }

  public static Mod game(Path jar) throws IOException {
    Json version = Json.parse(new String(entries(jar).get("version.json"), UTF_8));
    return Mod.builtIn("minecraft", "Minecraft", version.get("id").text(""));
  }

  public static Mod loader() throws Exception {
    return read(Path.of(ModDiscovery.class.getProtectionDomain().getCodeSource().getLocation().toURI()));
  }

  /** The built-in mods, and one for each jar in the mods directory. */
  public List<Mod> scan() throws IOException {
    Path directory = Path.of(System.getProperty("fabric.modsFolder", "mods")).toAbsolutePath();
    if (!Files.isDirectory(directory)) Files.createDirectories(directory);
    for (String name : new TreeSet<>(List.of(directory.toFile().list()))) {
      Path jar = directory.resolve(name);
      if (!name.endsWith(".jar") || name.startsWith(".") || !Files.isRegularFile(jar)) continue;
      Mod mod = read(jar);
      if (mod == null) plainJars.add(name);
      else mods.add(mod);
    }
    return mods;
  }

  public void warnOfPlainJars() {
    if (plainJars.isEmpty()) return;
    String noun = plainJars.size() == 1 ? "mod" : "mods";
    Log.warn("Found " + plainJars.size() + " non-fabric " + noun + ":\n\t- " + String.join("\n\t- ", plainJars));
  }

  private static Mod read(Path jar) {
    try {
      Mod mod = describe(entries(jar));
      if (mod != null) mod.jar = jar;
      return mod;
    } catch (IOException unreadable) {
      throw createDiscoveryError("Error analyzing [" + jar + "]: " + unreadable);
    } catch (IllegalArgumentException malformed) {
      throw createDiscoveryError("Error reading fabric.mod.json file for mod at " + jar + ": " + malformed.getMessage());
    }
  }

  private static Mod describe(Map<String, byte[]> entries) throws IOException {
    byte[] metadata = entries.get("fabric.mod.json");
    if (metadata == null) return null;
    var mod = new Mod(Json.parse(new String(metadata, UTF_8)));
    for (Json reference : mod.metadata.get("jars").items()) {
      byte[] jar = entries.get(reference.get("file").text(""));
      Mod nested = jar == null ? null : describe(entries(jar));
      if (nested == null) continue;
      nested.jar = unpack(nested, jar);
      mod.nested.add(nested);
    }
    return mod;
  }

  private static Path unpack(Mod mod, byte[] jar) throws IOException {
    String hash = Integer.toHexString(Arrays.hashCode(jar));
    Path file = Files.createDirectories(PROCESSED).resolve(mod.getId() + "-" + mod.getVersion() + "-" + hash + ".jar");
    // The real loader also trusts any file of the right size that it finds here.
    return file.toFile().length() == jar.length ? file : Files.write(file, jar);
  }

  private static Map<String, byte[]> entries(Path jar) throws IOException {
    var entries = new HashMap<String, byte[]>();
    try (var zip = new ZipFile(jar.toFile())) {
      for (ZipEntry entry : Collections.list(zip.entries())) {
        if (isRelevant(entry)) entries.put(entry.getName(), zip.getInputStream(entry).readAllBytes());
      }
    }
    return entries;
  }

  private static Map<String, byte[]> entries(byte[] jar) throws IOException {
    var entries = new HashMap<String, byte[]>();
    try (var zip = new ZipInputStream(new ByteArrayInputStream(jar))) {
      for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
        if (isRelevant(entry)) entries.put(entry.getName(), zip.readAllBytes());
      }
    }
    return entries;
  }

  private static boolean isRelevant(ZipEntry entry) {
    return entry.getName().endsWith(".json") || entry.getName().endsWith(".jar");
  }

  private static FormattedException createDiscoveryError(String detail) {
    return new FormattedException(
        "net.fabricmc.loader.impl.discovery.ModResolutionException: Mod discovery failed!",
        new RuntimeException(detail));
  }
}
