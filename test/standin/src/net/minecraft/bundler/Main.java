package net.minecraft.bundler;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Unpacks the game and its libraries from the outer jar, then starts the main class on them. */
public final class Main {
  public static void main(String[] args) throws Exception {
    String mainClass = System.getProperty("bundlerMainClass", text("main-class"));
    Path repository = Path.of(System.getProperty("bundlerRepoDir", ""));
    var classPath = new ArrayList<URL>();
    try {
      unpack("versions", repository, classPath);
      unpack("libraries", repository, classPath);
    } catch (IOException failure) {
      failure.printStackTrace(System.out);
      System.out.println("Failed to extract server libraries, exiting");
      return;
    }
    if (mainClass.isEmpty()) {
      System.out.println("Empty main class specified, exiting");
      return;
    }
    System.out.println("Starting " + mainClass);
    var loader = new URLClassLoader(classPath.toArray(new URL[0]), Main.class.getClassLoader().getParent());
    Thread.currentThread().setContextClassLoader(loader);
    loader.loadClass(mainClass).getMethod("main", String[].class).invoke(null, (Object) args);
  }

  private static void unpack(String kind, Path repository, List<URL> classPath) throws IOException {
    for (String line : text(kind + ".list").split("\n")) {
      String[] fields = line.split("\t");
      String id = fields[1];
      String path = fields[2];
      Path file = repository.resolve(kind).resolve(path);
      byte[] content = resource(kind + "/" + path);
      // Comparing bytes decides as the listed hash would, without the cost of starting a security provider.
      if (!Files.exists(file) || !Arrays.equals(content, Files.readAllBytes(file))) {
        System.out.println("Unpacking " + path + " (" + kind + ":" + id + ") to " + file);
        Files.createDirectories(file.getParent());
        Files.write(file, content);
      }
      classPath.add(file.toUri().toURL());
    }
  }

  private static String text(String name) throws IOException {
    return new String(resource(name), UTF_8);
  }

  private static byte[] resource(String name) throws IOException {
    try (InputStream in = Main.class.getResourceAsStream("/META-INF/" + name)) {
      return in.readAllBytes();
    }
  }
}
