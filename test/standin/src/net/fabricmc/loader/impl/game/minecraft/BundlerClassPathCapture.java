package net.fabricmc.loader.impl.game.minecraft;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.List;

/** Given to the bundler in place of the game's main class, to learn the game's class path. */
public final class BundlerClassPathCapture {
  private static URL[] captured;

  public static void main(String[] args) {
    captured = ((URLClassLoader) Thread.currentThread().getContextClassLoader()).getURLs();
  }

  public static List<URL> run(Path bundlerJar) throws IOException {
    System.setProperty("bundlerMainClass", BundlerClassPathCapture.class.getName());
    try (var bundler = new URLClassLoader(new URL[] {bundlerJar.toUri().toURL()})) {
      Class<?> main = bundler.loadClass("net.minecraft.bundler.Main");
      main.getMethod("main", String[].class).invoke(null, (Object) new String[0]);
    } catch (ReflectiveOperationException failure) {
      throw new RuntimeException("Error invoking MC server bundler: " + failure, failure);
    }
    if (captured == null) throw new RuntimeException("Error invoking MC server bundler: it did not start the game");
    return List.of(captured);
  }
}
