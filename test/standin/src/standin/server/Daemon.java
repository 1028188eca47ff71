package standin.server;

import java.io.IOException;

/** A thread that serves one stream or socket until it closes, and never keeps the JVM alive. */
abstract class Daemon extends Thread {
  Daemon(String name) {
    super(name);
    setDaemon(true);
  }

  abstract void serve() throws IOException, InterruptedException;

  @Override
  public final void run() {
    try {
      serve();
    } catch (IOException | InterruptedException closed) {
      // The peer has disconnected, or the server is stopping.
    }
  }
}
