package net.fabricmc.loader.impl;

@SuppressWarnings("serial")
public final class FormattedException extends RuntimeException {
  public FormattedException(String message, Throwable cause) {
    super(message, cause);
  }
}
