package standin.server;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import standin.common.Log;

final class RconListener extends Daemon {
  /** One buffer for all connections, with no lock around a command: concurrent clients lose or swap replies. */
  private final StringBuffer replies = new StringBuffer();
  private final List<RconConnection> connections = new CopyOnWriteArrayList<>();
  private final Server server;
  private ServerSocket socket;

  RconListener(Server server) {
    super("RCON Listener #1");
    this.server = server;
  }

  /** A failure to listen is logged as a warning, and the server runs without RCON. */
  void open() {
    Log.info("Starting remote control listener");
    int port = server.settings.number("rcon.port");
    String address = server.settings.host() + ":" + port;
    if (port <= 0 || port > 65535) {
      Log.warn("Invalid rcon port " + port + " found in server.properties, rcon disabled!");
      return;
    }
    if (server.settings.text("rcon.password").isEmpty()) {
      Log.warn("No rcon password set in server.properties, rcon disabled!");
      return;
    }
    try {
      socket = new ServerSocket(port, 0, InetAddress.getByName(server.settings.host()));
    } catch (IOException bindError) {
      Log.warn("Unable to initialise RCON on " + address, bindError);
      return;
    }
    start();
    Log.info("Thread RCON Listener started");
    Log.info("RCON running on " + address);
  }

  @Override
  void serve() throws IOException {
    while (true) {
      var connection = new RconConnection(server, socket.accept(), connections.size() + 2, replies);
      connections.add(connection);
      Log.info("Thread " + connection.label + " started");
      connection.start();
    }
  }

  void close() throws IOException {
    if (socket == null) return;
    socket.close();
    Log.info("Thread RCON Listener stopped");
    for (RconConnection connection : connections) connection.close();
  }
}
