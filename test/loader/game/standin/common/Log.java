package standin.common;

import java.io.OutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Replaces the stand-in's class on the real loader, so that the game logs through log4j and follows its layout. */
public final class Log {
  private static final Logger LOGGER = LoggerFactory.getLogger("net.minecraft.server.MinecraftServer");

  private Log() {}

  public static void info(String message) {
    LOGGER.info(message);
  }

  public static void warn(String message) {
    LOGGER.warn(message);
  }

  public static void warn(String message, Throwable cause) {
    LOGGER.warn(message, cause);
  }

  public static void error(String message) {
    LOGGER.error(message);
  }

  public static void error(String message, Throwable cause) {
    LOGGER.error(message, cause);
  }

  public static String formatStackTrace(Throwable cause) {
    var text = new StringWriter();
    cause.printStackTrace(new PrintWriter(text));
    return text.toString().stripTrailing();
  }

  public static PrintStream createLoggingStream(String label) {
    return new PrintStream(OutputStream.nullOutputStream()) {
      @Override
      public void println(String line) {
        LOGGER.info("[{}]: {}", label, line);
      }

      @Override
      public void println(Object line) {
        println(String.valueOf(line));
      }
    };
  }
}
