package standin.world;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import standin.common.Json;
import standin.nbt.Compound;
import standin.server.Settings;

/** Generates flat terrain: the same layers everywhere, from the lowest Y up. The seed has no effect. */
public record Generator(long seed, List<String> layers) {
  private static final int SEA_LEVEL = 63;

  static Generator createFromSettings(Settings settings) {
    return new Generator(parseSeed(settings.text("level-seed").strip()), parseLayers(settings));
  }

  static Generator load(Compound saved) {
    return new Generator(saved.number("seed").longValue(), saved.list("layers", String.class));
  }

  Compound save() {
    return new Compound().with("seed", seed).with("layers", layers);
  }

  BlockState getBlockAt(int y) {
    int layer = y - BlockPos.MIN_Y;
    return layer >= 0 && layer < layers.size() ? new BlockState(layers.get(layer), Map.of()) : BlockState.AIR;
  }

  public Vec3 spawn() {
    return new Vec3(0, BlockPos.MIN_Y + layers.size(), 0);
  }

  private static long parseSeed(String text) {
    if (text.isEmpty()) return new Random().nextLong();
    try {
      return Long.parseLong(text);
    } catch (NumberFormatException notANumber) {
      return text.hashCode();
    }
  }

  private static List<String> parseLayers(Settings settings) {
    if (!settings.text("level-type").endsWith("flat")) return computeGroundHeight(SEA_LEVEL - BlockPos.MIN_Y - 3);
    Json configured = Json.parse(settings.text("generator-settings")).get("layers");
    if (!configured.isPresent()) return computeGroundHeight(0);
    var layers = new ArrayList<String>();
    for (Json layer : configured.items()) {
      int height = Integer.parseInt(layer.get("height").text("1"));
      layers.addAll(Collections.nCopies(height, Ids.qualifyId(layer.get("block").text("air"))));
    }
    return layers;
  }

  private static List<String> computeGroundHeight(int stoneLayers) {
    var layers = new ArrayList<>(List.of("minecraft:bedrock"));
    layers.addAll(Collections.nCopies(stoneLayers, "minecraft:stone"));
    layers.addAll(List.of("minecraft:dirt", "minecraft:dirt", "minecraft:grass_block"));
    return layers;
  }
}
