package net.fabricmc.loader.impl.launch.knot;

import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import net.fabricmc.loader.impl.FormattedException;
import net.fabricmc.loader.impl.game.minecraft.BundlerClassPathCapture;
import standin.common.LoaderHook;
import standin.common.Log;
import standin.loader.LoadedMods;
import standin.loader.Mod;
import standin.loader.ModDiscovery;
import standin.loader.ModResolver;

/** Finds the game and the mods, puts them in one class loader and starts the game. */
public final class KnotServer {
  public static void main(String[] args) throws Exception {
    Path gameJar = Path.of(System.getProperty("fabric.gameJarPath", "server.jar"));
    var classPath = new ArrayList<>(BundlerClassPathCapture.run(gameJar));
    Mod game = ModDiscovery.game(Path.of(classPath.getFirst().toURI()));
    Mod loader = ModDiscovery.loader();
    Log.info("Loading Minecraft " + game.getVersion() + " with Fabric Loader " + loader.getVersion());
    Log.info("Mappings not present!");

    try {
      var discovery = new ModDiscovery(game, loader);
      LoadedMods.INSTANCE.load(ModResolver.resolve(discovery.scan()));
      discovery.warnOfPlainJars();
    } catch (FormattedException incompatible) {
      Log.error("Incompatible mods found!", incompatible);
      System.exit(1);
    }

    classPath.addAll(LoadedMods.INSTANCE.classPath());
    var knot = new URLClassLoader("knot", classPath.toArray(new URL[0]), KnotServer.class.getClassLoader());
    Thread.currentThread().setContextClassLoader(knot);
    LoaderHook.entrypoints = LoadedMods.INSTANCE;
    knot.loadClass("net.minecraft.server.Main").getMethod("main", String[].class).invoke(null, (Object) args);
  }
}
