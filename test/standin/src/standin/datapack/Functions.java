package standin.datapack;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import net.minecraft.server.ServerFunctionManager;
import standin.command.Failure;
import standin.command.Instruction;
import standin.command.Return;
import standin.command.Source;
import standin.common.Log;
import standin.server.Hooks;
import standin.server.Settings;
import standin.world.World;

/** Loads a world's data packs and runs their functions. */
public final class Functions extends ServerFunctionManager {
  private final World world;
  private final int permissionLevel;
  private FunctionLibrary library;
  private int depth;
  private int commandsRun;

  /** @throws IOException if a pack has an error that prevents the server from starting */
  public Functions(World world, Settings settings) throws IOException {
    this.world = world;
    this.permissionLevel = settings.number("function-permission-level");
    reload();
  }

  /** On failure, the previously loaded functions are kept. */
  public void reload() throws IOException {
    var available = new LinkedHashMap<String, DataPack>();
    for (DataPack pack : DataPack.findPacks(world.directory.root().resolve("datapacks"))) available.put(pack.id(), pack);
    // The packs that level.dat lists keep their order. New ones follow in name order, and a later pack wins.
    var ids = new ArrayList<String>();
    for (String id : world.enabledPacks) {
      if (available.containsKey(id)) ids.add(id);
      else Log.warn("Missing data pack " + id);
    }
    for (String id : available.keySet()) {
      if (ids.contains(id)) continue;
      Log.info("Found new data pack " + id + ", loading it automatically");
      ids.add(id);
    }
    library = new FunctionLibrary(ids.stream().map(available::get).toList(), permissionLevel);
    world.enabledPacks = ids;
    postReload = true;
    for (var listener : Hooks.DATA_LOADED) listener.accept(library.testSources);
  }

  /** The functions that an id, or {@code #} and a tag's id, stands for. */
  public List<String> resolve(String reference) {
    if (reference.startsWith("#")) return library.tags.getOrDefault(reference.substring(1), List.of());
    return library.functions.containsKey(reference) ? List.of(reference) : List.of();
  }

  /** The load tag waits for a tick of the game, so after a reload it does not run while the game is frozen. */
  public void runTickTags(Source source) {
    if (postReload) {
      postReload = false;
      runAll("#minecraft:load", source);
    }
    runAll("#minecraft:tick", source);
  }

  public void runAll(String reference, Source source) {
    for (String id : resolve(reference)) call(id, source);
  }

  /** Returns what the function returned, or null if it just ended. */
  public Return call(String id, Source caller) {
    Source source = caller.insideFunction();
    if (depth++ == 0) commandsRun = 0;
    try {
      for (Instruction instruction : library.functions.getOrDefault(id, List.of())) {
        if (!runWithCommandLimit()) break;
        try {
          instruction.perform(source);
        } catch (Failure ignored) {
          // A function continues after a command that fails.
        }
      }
      return null;
    } catch (Return returned) {
      return returned;
    } finally {
      depth--;
    }
  }

  private boolean runWithCommandLimit() {
    int limit = world.rules.number("max_command_sequence_length").intValue();
    if (commandsRun == limit) Log.info("Command execution stopped due to limit (executed " + limit + " commands)");
    return commandsRun++ < limit;
  }
}
