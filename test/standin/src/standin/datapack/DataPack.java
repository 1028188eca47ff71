package standin.datapack;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import standin.common.Json;
import standin.common.Log;

/** A directory or zip in {@code datapacks}, with the text of its JSON files and functions by path. */
record DataPack(String id, Map<String, String> files) {
  private static final String METADATA = "pack.mcmeta";
  private static final int FORMAT = 107;

  /** Returns the packs in {@code directory}, sorted by name. Other entries are logged and skipped. */
  static List<DataPack> findPacks(Path directory) throws IOException {
    var packs = new ArrayList<DataPack>();
    if (!Files.isDirectory(directory)) Files.createDirectories(directory);
    for (String name : new TreeSet<>(List.of(directory.toFile().list()))) {
      Path path = directory.resolve(name);
      if (!name.endsWith(".zip") && !Files.exists(path.resolve(METADATA))) {
        Log.info("Found non-pack entry '" + path + "', ignoring");
        continue;
      }
      var pack = new DataPack("file/" + name, new TreeMap<>());
      if (pack.read(path)) packs.add(pack);
    }
    return packs;
  }

  private boolean read(Path path) {
    try {
      if (Files.isDirectory(path)) readDirectory(path, "");
      else readZip(path);
      Json metadata = Json.parse(files.getOrDefault(METADATA, "{}"));
      if (metadata.get("pack").isPresent()) {
        for (Json overlay : metadata.get("overlays").get("entries").items()) applyOverlay(overlay);
        return true;
      }
      Log.warn("Missing metadata in pack " + id);
    } catch (IOException | IllegalArgumentException unreadable) {
      Log.warn("Failed to read pack " + id + " metadata", unreadable);
    }
    return false;
  }

  /** Only major versions are compared. */
  private void applyOverlay(Json overlay) {
    if (getMajor(overlay.get("min_format")) > FORMAT || getMajor(overlay.get("max_format")) < FORMAT) return;
    String prefix = overlay.get("directory").text("") + "/";
    for (var file : new TreeMap<>(files).entrySet()) {
      if (file.getKey().startsWith(prefix + "data/")) files.put(file.getKey().substring(prefix.length()), file.getValue());
    }
  }

  private static int getMajor(Json format) {
    return format.items().isEmpty() ? 0 : (int) Double.parseDouble(format.items().getFirst().text("0"));
  }

  private void readDirectory(Path directory, String prefix) throws IOException {
    for (String name : directory.toFile().list()) {
      Path path = directory.resolve(name);
      if (Files.isDirectory(path)) readDirectory(path, prefix + name + "/");
      else if (isText(name)) files.put(prefix + name, new String(Files.readAllBytes(path), UTF_8));
    }
  }

  private void readZip(Path path) throws IOException {
    try (var zip = new ZipFile(path.toFile())) {
      for (ZipEntry entry : Collections.list(zip.entries())) {
        String name = entry.getName();
        if (isText(name)) files.put(name, new String(zip.getInputStream(entry).readAllBytes(), UTF_8));
      }
    }
  }

  private static boolean isText(String name) {
    return name.endsWith(".json") || name.endsWith(".mcfunction") || name.endsWith(".mcmeta");
  }
}
