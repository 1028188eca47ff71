package standin.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import standin.command.Source;
import standin.common.Log;

/** Serves one RCON client, with the real game's protocol limitations. */
final class RconConnection extends Daemon {
  private static final int REPLY = 0;
  private static final int COMMAND = 2;
  private static final int AUTH_REPLY = 2;
  private static final int AUTH = 3;
  private static final int REFUSED_ID = -1;
  private static final int HEADER_BYTES = 12;
  private static final int MAX_REQUEST_BYTES = 1460;
  private static final int MAX_REPLY_CHARS = 4096;

  final String label;
  private final Server server;
  private final Socket socket;
  private final StringBuffer replies;
  private boolean authenticated;

  RconConnection(Server server, Socket socket, int number, StringBuffer replies) {
    super("RCON Client " + socket.getInetAddress() + " #" + number);
    this.label = "RCON Client " + socket.getInetAddress();
    this.server = server;
    this.socket = socket;
    this.replies = replies;
  }

  @Override
  void serve() throws IOException, InterruptedException {
    try (socket) {
      var input = new BufferedInputStream(socket.getInputStream());
      var request = ByteBuffer.allocate(MAX_REQUEST_BYTES).order(ByteOrder.LITTLE_ENDIAN);
      while (true) {
        // One read must hold exactly one request. A split, pipelined or oversized one ends the connection.
        int size = input.read(request.array());
        if (size < 10 || request.getInt(0) != size - 4) return;
        int length = 0;
        while (HEADER_BYTES + length < size && request.get(HEADER_BYTES + length) != 0) length++;
        handleRequest(request.getInt(4), request.getInt(8), new String(request.array(), HEADER_BYTES, length, UTF_8));
      }
    } finally {
      Log.info("Thread " + label + " shutting down");
    }
  }

  void close() throws IOException {
    socket.close();
  }

  private void handleRequest(int id, int type, String payload) throws IOException, InterruptedException {
    if (type == AUTH) {
      authenticated = payload.equals(server.settings.text("rcon.password"));
      send(authenticated ? id : REFUSED_ID, AUTH_REPLY, "");
    } else if (type != COMMAND) {
      sendReply(id, "Unknown request " + Integer.toHexString(type));
    } else if (authenticated) {
      replies.setLength(0);
      server.runCommand(payload, Source.rcon(server, replies));
      sendReply(id, replies.toString());
    } else {
      send(REFUSED_ID, AUTH_REPLY, "");
    }
  }

  /** Splits a reply by UTF-16 code units, even inside a surrogate pair, and sends no terminator. */
  private void sendReply(int id, String text) throws IOException {
    int start = 0;
    do {
      send(id, REPLY, text.substring(start, Math.min(text.length(), start + MAX_REPLY_CHARS)));
      start += MAX_REPLY_CHARS;
    } while (start < text.length());
  }

  private void send(int id, int type, String text) throws IOException {
    byte[] payload = text.getBytes(UTF_8);
    var packet = ByteBuffer.allocate(HEADER_BYTES + payload.length + 2).order(ByteOrder.LITTLE_ENDIAN);
    packet.putInt(packet.capacity() - 4).putInt(id).putInt(type).put(payload);
    socket.getOutputStream().write(packet.array());
  }
}
