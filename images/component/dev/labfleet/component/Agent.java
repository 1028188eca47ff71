package dev.labfleet.component;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;

/** The entry point. It is compiled for an old Java, because a JVM aborts if it cannot load an agent's main class. */
public final class Agent {
  private Agent() {}

  public static void premain(String options, Instrumentation instrumentation) {
    if (Boolean.getBoolean("labfleet.component.disabled")) return;
    try {
      Class<?> transformer = Class.forName("dev.labfleet.component.Transformer");
      instrumentation.addTransformer((ClassFileTransformer) transformer.getConstructor().newInstance());
    } catch (ReflectiveOperationException | LinkageError unsupportedJava) {
      // The server still starts. The sidecar gets no answer to its status command, and records that.
    }
  }
}
