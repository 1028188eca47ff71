package standin.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import standin.command.Source;

/** Runs the lines of standard input as commands, and logs their replies. */
final class Console extends Daemon {
  private final Server server;

  Console(Server server) {
    super("Server console handler");
    this.server = server;
  }

  @Override
  void serve() throws IOException, InterruptedException {
    var lines = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line = lines.readLine(); line != null; line = lines.readLine()) {
      server.runCommand(line, Source.console(server));
    }
  }
}
