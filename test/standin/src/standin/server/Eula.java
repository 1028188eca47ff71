package standin.server;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import standin.common.Log;

public final class Eula {
  private static final Path FILE = Path.of("eula.txt");

  private Eula() {}

  public static boolean isAccepted() throws IOException {
    if (!Files.exists(FILE)) {
      Log.warn("Failed to load eula.txt");
      Files.writeString(FILE, "eula=false\n");
    }
    return Boolean.parseBoolean(Settings.read(FILE).getProperty("eula"));
  }
}
