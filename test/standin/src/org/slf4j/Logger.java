package org.slf4j;

public interface Logger {
  void info(String message);

  void info(String format, Object argument);

  void info(String format, Object first, Object second);

  void info(String format, Object... arguments);

  void warn(String message);

  void error(String message);

  void error(String message, Throwable cause);
}
