package com.mojang.brigadier;

public class StringReader {
  private final String text;

  public StringReader(String text) {
    this.text = text;
  }

  public String getRemaining() {
    return text;
  }
}
