package standin.command;

/** A parsed command. Most are {@link Action}s; those that run others may have several results, or none. */
@FunctionalInterface
public interface Instruction {
  /**
   * Runs the command and reports each result to the source.
   *
   * @throws Failure if the command fails
   */
  void perform(Source source);
}
