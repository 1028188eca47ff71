package standin.command;

import java.io.IOException;
import java.util.List;
import java.util.StringJoiner;
import standin.entity.Player;

final class ServerCommands {
  private ServerCommands() {}

  static Action listPlayers() {
    return source -> {
      List<Player> players = source.world.entities.players();
      var names = new StringJoiner(", ");
      for (Player player : players) names.add(player.name());
      int max = source.server.settings.number("max-players");
      String count = "There are " + players.size() + " of a max of " + max;
      return source.reply(count + " players online: " + names, players.size());
    };
  }

  static Action stopServer() {
    return source -> {
      source.server.halt();
      return source.confirmChange("Stopping the server", 1);
    };
  }

  static Action saveAll(Input in) {
    in.accept("flush");
    return source -> {
      source.sendMessage("Saving the game (this may take a moment!)");
      try {
        source.server.save();
      } catch (IOException unwritable) {
        throw new Failure("Unable to save the game (is there enough disk space?)");
      }
      return source.confirmChange("Saved the game", 1);
    };
  }

  static Action parseAutosave(boolean on) {
    return source -> {
      if (source.server.autosave == on) throw new Failure("Saving is already turned " + (on ? "on" : "off"));
      source.server.autosave = on;
      return source.confirmChange("Automatic saving is now " + (on ? "enabled" : "disabled"), 1);
    };
  }
}
