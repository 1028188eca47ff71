package dev.labfleet.vantage;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import net.fabricmc.api.ModInitializer;
import net.fabricmc.fabric.api.event.lifecycle.v1.ServerLifecycleEvents;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Listens on loopback once the server has started, and publishes its port in {@code port.txt}. */
public final class VantageMod implements ModInitializer {
  private static final Logger LOGGER = LoggerFactory.getLogger("mc-agent-interface");
  private static final int PORTS_TO_TRY = 20;

  @Override
  public void onInitialize() {
    ServerLifecycleEvents.SERVER_STARTED.register(server -> Thread.ofPlatform().daemon().start(VantageMod::listen));
  }

  private static void listen() {
    try (ServerSocket listener = bind(Integer.getInteger("mcagent.serverPort", 25581))) {
      Path directory = Files.createDirectories(Path.of(System.getProperty("mcagent.serverDir", "mc-agent-server")));
      Files.writeString(directory.resolve("port.txt"), Integer.toString(listener.getLocalPort()));
      LOGGER.info("Vantage listening on 127.0.0.1:{}", listener.getLocalPort());
      while (true) {
        Socket client = listener.accept();
        Thread.ofPlatform().daemon().start(() -> serve(client));
      }
    } catch (IOException failure) {
      LOGGER.error("Vantage could not listen", failure);
    }
  }

  /** Like the real mod, tries the next port while a port is in use. */
  private static ServerSocket bind(int firstPort) throws IOException {
    for (int port = firstPort; ; port++) {
      try {
        return new ServerSocket(port, 0, InetAddress.getLoopbackAddress());
      } catch (BindException bindError) {
        if (port == firstPort + PORTS_TO_TRY - 1) throw bindError;
      }
    }
  }

  private static void serve(Socket client) {
    try (client) {
      var requests = new BufferedReader(new InputStreamReader(client.getInputStream(), UTF_8));
      var replies = new PrintStream(client.getOutputStream(), true, UTF_8);
      replies.print("{\"type\":\"hello\",\"lab\":\"" + System.getProperty("mcagent.labName", "") + "\"}\n");
      for (String line = requests.readLine(); line != null; line = requests.readLine()) {
        replies.print(line.equals("PING") ? "{\"type\":\"pong\"}\n" : "{\"type\":\"error\"}\n");
      }
    } catch (IOException disconnected) {
      LOGGER.info("Vantage client left: {}", disconnected.getMessage());
    }
  }
}
