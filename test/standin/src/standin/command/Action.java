package standin.command;

/** A command with exactly one result. */
@FunctionalInterface
public interface Action extends Instruction {
  /**
   * @return the result, as {@code execute store} sees it
   * @throws Failure if the command fails
   */
  int run(Source source);

  @Override
  default void perform(Source source) {
    int result;
    try {
      result = run(source);
    } catch (Failure failure) {
      source.report(false, 0);
      throw failure;
    }
    source.report(true, result);
  }
}
