package standin.command;

import java.util.List;

/** A syntax error or an execution error of a command. */
@SuppressWarnings("serial")
public final class Failure extends RuntimeException {
  /** The error message that is sent to the command source. */
  final List<String> replies;

  public Failure(String message) {
    this(message, List.of(message));
  }

  Failure(String logged, List<String> replies) {
    super(logged, null, false, false);
    this.replies = replies;
  }
}
