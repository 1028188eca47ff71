package standin.server;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import standin.common.Log;

final class CrashReport {
  private CrashReport() {}

  static void save(String description, Throwable cause) {
    String time = LocalDateTime.now().format(DateTimeFormatter.ofPattern("yyyy-MM-dd_HH.mm.ss"));
    Path file = Path.of(".", "crash-reports", "crash-" + time + "-server.txt").toAbsolutePath();
    try {
      Files.createDirectories(file.getParent());
      Files.writeString(file, "---- Minecraft Crash Report ----\n\nTime: " + time + "\nDescription: " + description
          + "\n\n" + Log.formatStackTrace(cause) + "\n");
      Log.error("This crash report has been saved to: " + file);
    } catch (IOException unwritable) {
      Log.error("We were unable to save this crash report to disk.");
    }
  }
}
