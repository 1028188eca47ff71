package org.slf4j;

import standin.common.Log;

public final class LoggerFactory {
  private LoggerFactory() {}

  /** The name is unused because the server's console format leaves it out. */
  public static Logger getLogger(String name) {
    return new ConsoleLogger();
  }

  private static final class ConsoleLogger implements Logger {
    @Override
    public void info(String message) {
      Log.info(message);
    }

    @Override
    public void info(String format, Object argument) {
      info(format, new Object[] {argument});
    }

    @Override
    public void info(String format, Object first, Object second) {
      info(format, new Object[] {first, second});
    }

    @Override
    public void info(String format, Object... arguments) {
      var message = new StringBuilder();
      int start = 0;
      for (Object argument : arguments) {
        int placeholder = format.indexOf("{}", start);
        if (placeholder < 0) break;
        message.append(format, start, placeholder).append(argument);
        start = placeholder + 2;
      }
      Log.info(message + format.substring(start));
    }

    @Override
    public void warn(String message) {
      Log.warn(message);
    }

    @Override
    public void error(String message) {
      Log.error(message);
    }

    @Override
    public void error(String message, Throwable cause) {
      Log.error(message, cause);
    }
  }
}
