package standin.server;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import standin.common.Log;

/** Binds the game port. The game protocol is not implemented, so every connection is closed at once. */
final class GamePort extends Daemon {
  private final ServerSocket socket;

  private GamePort(ServerSocket socket) {
    super("Netty Server IO #0");
    this.socket = socket;
  }

  static void open(Settings settings) {
    String shownHost = settings.text("server-ip").isEmpty() ? "*" : settings.host();
    int port = settings.number("server-port");
    Log.info("Starting Minecraft server on " + shownHost + ":" + port);
    try {
      new GamePort(new ServerSocket(port, 0, InetAddress.getByName(settings.host()))).start();
    } catch (IOException bindError) {
      Log.warn("**** FAILED TO BIND TO PORT!");
      Log.warn("The exception was: " + bindError);
      Log.warn("Perhaps a server is already running on that port?");
      throw new IllegalStateException("Failed to initialize server");
    }
  }

  @Override
  void serve() throws IOException {
    while (true) socket.accept().close();
  }
}
