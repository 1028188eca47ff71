package standin.common;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;

/** The console format of the game and the loader, copied to {@code logs/latest.log}. */
public final class Log {
  private static final String DEFAULT_PATTERN = "[%d] [%t/%level]: %msg";
  private static final PrintStream CONSOLE = new PrintStream(new FileOutputStream(FileDescriptor.out), true, UTF_8);
  private static final PrintStream FILE = new PrintStream(openLogFile(), true, UTF_8);

  private Log() {}

  public static void info(String message) {
    write("INFO", message);
  }

  public static void warn(String message) {
    write("WARN", message);
  }

  public static void warn(String message, Throwable cause) {
    warn(message + "\n" + formatStackTrace(cause));
  }

  public static void error(String message) {
    write("ERROR", message);
  }

  public static void error(String message, Throwable cause) {
    error(message + "\n" + formatStackTrace(cause));
  }

  public static String formatStackTrace(Throwable cause) {
    var text = new StringWriter();
    cause.printStackTrace(new PrintWriter(text));
    return text.toString().stripTrailing();
  }

  /** A stream whose lines become log messages, as the game does with a mod's standard output. */
  public static PrintStream createLoggingStream(String label) {
    var line = new ByteArrayOutputStream();
    var lines = new OutputStream() {
      @Override
      public void write(int next) {
        if (next == '\n') {
          info("[" + label + "]: " + line.toString(UTF_8));
          line.reset();
        } else {
          line.write(next);
        }
      }
    };
    return new PrintStream(lines, true, UTF_8);
  }

  private static synchronized void write(String level, String message) {
    long seconds = System.currentTimeMillis() / 1000;
    String time = formatTwoDigits(seconds / 3600 % 24) + ":" + formatTwoDigits(seconds / 60 % 60) + ":" + formatTwoDigits(seconds % 60);
    // Read for each record, because a mod can replace the log4j pattern while the server runs.
    String line = System.getProperty("standin.logPattern", DEFAULT_PATTERN)
        .replace("%d", time)
        .replace("%level", level)
        .replace("%t", Thread.currentThread().getName())
        .replace("%msg", message) + "\n";
    CONSOLE.print(line);
    FILE.print(line);
  }

  private static String formatTwoDigits(long value) {
    return (value < 10 ? "0" : "") + value;
  }

  private static OutputStream openLogFile() {
    try {
      new File("logs").mkdirs();
      return new FileOutputStream("logs/latest.log");
    } catch (IOException unwritable) {
      return OutputStream.nullOutputStream();
    }
  }
}
