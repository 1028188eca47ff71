package standin.command;

/** Thrown to leave a function with a result. */
@SuppressWarnings("serial")
public final class Return extends RuntimeException {
  final boolean success;
  final int value;

  Return(boolean success, int value) {
    super(null, null, false, false);
    this.success = success;
    this.value = value;
  }
}
