package standin.loader;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import net.fabricmc.loader.api.ModContainer;
import net.fabricmc.loader.api.metadata.ModMetadata;
import standin.common.Json;

/** A {@code fabric.mod.json}, the jar that it came in and the mods nested there. */
public final class Mod implements ModContainer, ModMetadata {
  final Json metadata;
  final List<Mod> nested = new ArrayList<>();
  /** Null for the game and Java, which the loader describes itself. */
  Path jar;

  Mod(Json metadata) {
    if (!metadata.get("id").isPresent() || !metadata.get("version").isPresent()) {
      throw new IllegalArgumentException("Missing required field \"id\" or \"version\".");
    }
    this.metadata = metadata;
  }

  static Mod builtIn(String id, String name, String version) {
    return new Mod(new Json(Map.of("id", new Json(id), "name", new Json(name), "version", new Json(version))));
  }

  boolean providesId(String id) {
    for (Json alias : metadata.get("provides").items()) if (alias.text("").equals(id)) return true;
    return getId().equals(id);
  }

  boolean isClientOnly() {
    return metadata.get("environment").text("*").equalsIgnoreCase("client");
  }

  /** How the loader's messages name a mod. */
  String label() {
    return "'" + getName() + "' (" + getId() + ")";
  }

  @Override
  public ModMetadata getMetadata() {
    return this;
  }

  @Override
  public String getId() {
    return metadata.get("id").text("");
  }

  @Override
  public String getName() {
    return metadata.get("name").text(getId());
  }

  @Override
  public ModVersion getVersion() {
    return new ModVersion(metadata.get("version").text(""));
  }
}
