package dev.labfleet.component;

import static dev.labfleet.component.Reflection.findMaps;
import static dev.labfleet.component.Reflection.invokeMethod;
import static dev.labfleet.component.Reflection.readField;

import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;

/**
 * Writes and restores what a save omits: the order of the ticking entities, the players' state, and whether the load
 * functions have run. The file format is defined in controller/minecraft/entity-state.ts.
 */
final class EntityState {
  static final String COMMAND_PREFIX = "labfleet:entities ";

  private static final Path OUTPUT_PATH = Path.of("world/labfleet-entities.tsv");

  /** The file to restore, which the sidecar has validated. Null once it is restored. */
  private static String inputPath = System.getProperty("labfleet.entities");

  private record SavedEntity(String uuid, int selectorIndex, String actions, String snbt) {}

  private record SavedState(String loadFunctions, List<SavedEntity> entities) {}

  private final Object server;

  private EntityState(Object server) {
    this.server = server;
  }

  /** Returns the reply, which starts with `error: ` on failure. No exception may reach the game. */
  static String runCommand(Object source, String action) {
    try {
      var state = new EntityState(invokeMethod(source, "getServer"));
      switch (action) {
        case "write" -> state.writeFile();
        case "delete" -> Files.deleteIfExists(OUTPUT_PATH);
        case "restore" -> state.restoreEntities();
        case "count-missing" -> {
          return String.valueOf(state.countMissing());
        }
        default -> throw new IllegalArgumentException("unknown action " + action);
      }
      return "";
    } catch (ReflectiveOperationException | IOException | RuntimeException | LinkageError error) {
      return "error: " + (error instanceof InvocationTargetException ? error.getCause() : error);
    }
  }

  private void writeFile() throws ReflectiveOperationException, IOException {
    var text = new StringBuilder("labfleet-entities/2\t");
    text.append(invokeMethod(invokeMethod(server, "overworld"), "getGameTime"));
    text.append('\t').append(LoadFunctions.formatState(server)).append('\n');
    for (Object level : getLevels()) {
      String dimension = invokeMethod(invokeMethod(level, "dimension"), "identifier").toString();
      var selectorIndexes = new IdentityHashMap<Object, Integer>();
      for (Object entity : (Iterable<?>) invokeMethod(level, "getAllEntities")) {
        selectorIndexes.put(entity, selectorIndexes.size());
      }
      for (Object entity : listTickingEntities(level)) {
        String name = invokeMethod(invokeMethod(entity, "getName"), "getString").toString();
        String actions = isFakePlayer(entity) ? new PlayerActions(entity).formatState() : "";
        text.append(String.join("\t", dimension, getUuid(entity), getKind(level, entity),
            selectorIndexes.getOrDefault(entity, 0).toString(), name.replaceAll("\\p{Cntrl}", " "), actions,
            saveNbt(entity)));
        text.append('\n');
      }
    }
    // Unlike `Files.writeString`, `getBytes` accepts an unpaired surrogate.
    Files.write(OUTPUT_PATH, text.toString().getBytes(StandardCharsets.UTF_8));
  }

  private int countMissing() throws ReflectiveOperationException, IOException {
    var loaded = new HashMap<String, Object>();
    for (Object level : getLevels()) loaded.putAll(indexTickingEntities(level));
    return (int) readInput().entities.stream().filter(saved -> !loaded.containsKey(saved.uuid)).count();
  }

  private void restoreEntities() throws ReflectiveOperationException, IOException {
    SavedState input = readInput();
    inputPath = null;
    List<SavedEntity> inTickOrder = input.entities;
    var inSelectorOrder = inTickOrder.stream().sorted(Comparator.comparingInt(SavedEntity::selectorIndex)).toList();
    for (Object level : getLevels()) {
      Map<String, Object> loaded = indexTickingEntities(level);
      // Carpet resets a player's health, motion and flight at a spawn. Other entities have their NBT from the save.
      for (SavedEntity saved : inTickOrder) {
        Object entity = loaded.get(saved.uuid);
        if (entity == null || !isFakePlayer(entity)) continue;
        loadNbt(entity, saved.snbt);
        new PlayerActions(entity).restoreState(saved.actions);
      }
      // Both collections are views of insertion-ordered maps. No public source names those fields, so they are found by
      // type, and the sidecar verifies the result.
      for (var map : findMaps(readField(level, "entityTickList"), 1)) reorderMap(map, inTickOrder, loaded);
      for (var map : findMaps(invokeMethod(level, "getAllEntities"), 2)) reorderMap(map, inSelectorOrder, loaded);
    }
    LoadFunctions.restoreState(server, input.loadFunctions);
  }

  /** Reinserts the entries of `map` whose values are in `order`. No entity is unloaded, so no mod gets an event. */
  private static <K, V> void reorderMap(Map<K, V> map, List<SavedEntity> order, Map<String, Object> loaded) {
    var keys = new IdentityHashMap<Object, K>();
    map.forEach((key, entity) -> keys.put(entity, key));
    for (SavedEntity saved : order) {
      K key = keys.get(loaded.get(saved.uuid));
      if (key != null) map.put(key, map.remove(key));
    }
  }

  private static SavedState readInput() throws IOException {
    String text = Files.readString(Path.of(Objects.requireNonNull(inputPath, "there is no state to restore")));
    List<String> lines = List.of(text.split("\n"));
    boolean isVersion1 = text.startsWith("labfleet-entities/1\t");
    var entities = new ArrayList<SavedEntity>();
    for (String line : lines.subList(1, lines.size())) {
      String[] columns = line.split("\t", isVersion1 ? 6 : 7);
      String actions = isVersion1 ? "" : columns[5];
      entities.add(new SavedEntity(columns[1], Integer.parseInt(columns[3]), actions, columns[columns.length - 1]));
    }
    return new SavedState(isVersion1 ? "unknown" : lines.getFirst().split("\t")[2], entities);
  }

  private Iterable<?> getLevels() throws ReflectiveOperationException {
    return (Iterable<?>) invokeMethod(server, "getAllLevels");
  }

  private static List<Object> listTickingEntities(Object level) throws ReflectiveOperationException {
    var listed = new ArrayList<Object>();
    invokeMethod(readField(level, "entityTickList"), "forEach", (Consumer<Object>) listed::add);
    var entities = new ArrayList<Object>();
    for (Object entity : listed) if (!(boolean) invokeMethod(entity, "isRemoved")) entities.add(entity);
    return entities;
  }

  private static Map<String, Object> indexTickingEntities(Object level) throws ReflectiveOperationException {
    var entities = new HashMap<String, Object>();
    for (Object entity : listTickingEntities(level)) entities.put(getUuid(entity), entity);
    return entities;
  }

  private static String getUuid(Object entity) throws ReflectiveOperationException {
    return (String) invokeMethod(entity, "getStringUUID");
  }

  private static String getKind(Object level, Object entity) throws ReflectiveOperationException {
    if (isFakePlayer(entity)) return "fakePlayer";
    if (((Collection<?>) invokeMethod(level, "players")).contains(entity)) return "player";
    return (boolean) invokeMethod(entity, "isAlive") ? "entity" : "dyingEntity";
  }

  private static boolean isFakePlayer(Object entity) {
    for (Class<?> type = entity.getClass(); type != null; type = type.getSuperclass()) {
      if (type.getName().equals("carpet.patches.EntityPlayerMPFake")) return true;
    }
    return false;
  }

  private String saveNbt(Object entity) throws ReflectiveOperationException {
    Object output = invokeMethod(loadClass("net.minecraft.world.level.storage.TagValueOutput"), "createWithContext",
        getProblemReporter(), invokeMethod(entity, "registryAccess"));
    invokeMethod(entity, "saveWithoutId", output);
    return invokeMethod(output, "buildResult").toString().replace("\n", "\\n");
  }

  private void loadNbt(Object entity, String snbt) throws ReflectiveOperationException {
    Object operations = loadClass("net.minecraft.nbt.NbtOps").getField("INSTANCE").get(null);
    Object parser = invokeMethod(loadClass("net.minecraft.nbt.TagParser"), "create", operations);
    Object reader = loadClass("com.mojang.brigadier.StringReader").getConstructor(String.class).newInstance(snbt);
    Object input = invokeMethod(loadClass("net.minecraft.world.level.storage.TagValueInput"), "create",
        getProblemReporter(), invokeMethod(entity, "registryAccess"), invokeMethod(parser, "parseAsArgument", reader));
    invokeMethod(entity, "load", input);
  }

  private Object getProblemReporter() throws ReflectiveOperationException {
    return loadClass("net.minecraft.util.ProblemReporter").getField("DISCARDING").get(null);
  }

  private Class<?> loadClass(String name) throws ClassNotFoundException {
    return server.getClass().getClassLoader().loadClass(name);
  }
}
