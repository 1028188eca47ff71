package standin.command;

import net.minecraft.network.chat.Component;

/** Parses commands. A command's classes load when it is first used, which keeps start-up short. */
public final class Dispatcher {
  private static final int OWNER_LEVEL = 4;

  private Dispatcher() {}

  /** Runs a line from the console or RCON. */
  public static void execute(String line, Source source) {
    try {
      parse(line.startsWith("/") ? line.substring(1) : line, OWNER_LEVEL).perform(source);
    } catch (Failure failure) {
      for (String message : failure.replies) source.sendFailure(Component.literal(message));
    } catch (Return outsideFunction) {
      // There is no function to leave.
    } catch (RuntimeException unexpected) {
      source.sendFailure(Component.literal("An unexpected error occurred while trying to execute that command"));
    }
  }

  /** @throws Failure for a syntax error, which is also what a command above the permission level gives */
  public static Instruction parse(String line, int permissionLevel) {
    var in = new Input(line, permissionLevel);
    Instruction instruction = parse(in);
    in.expectEnd();
    return instruction;
  }

  static Instruction parse(Input in) {
    String name = in.word();
    if (in.permissionLevel < getRequiredLevel(name)) throw in.error(Input.UNKNOWN_COMMAND);
    return switch (name) {
      case "data" -> DataCommand.parse(in);
      case "datapack" -> FunctionCommands.parseDatapack(in);
      case "difficulty" -> WorldCommands.parseDifficulty(in);
      case "execute" -> new ExecuteCommand(in);
      case "fill" -> BlockCommands.parseFill(in);
      case "forceload" -> ForceloadCommand.parse(in);
      case "function" -> FunctionCommands.parseFunction(in);
      case "gamemode" -> EntityCommands.parseGamemode(in);
      case "gamerule" -> WorldCommands.parseGamerule(in);
      case "item" -> EntityCommands.parseItem(in);
      case "kill" -> EntityCommands.parseKill(in);
      case "list" -> ServerCommands.listPlayers();
      case "reload" -> FunctionCommands.reload();
      case "return" -> FunctionCommands.parseReturn(in);
      case "save-all" -> ServerCommands.saveAll(in);
      case "save-off" -> ServerCommands.parseAutosave(false);
      case "save-on" -> ServerCommands.parseAutosave(true);
      case "say" -> ChatCommands.parseSay(in);
      case "schedule" -> FunctionCommands.parseSchedule(in);
      case "scoreboard" -> ScoreboardCommand.parse(in);
      case "seed" -> WorldCommands.seed();
      case "setblock" -> BlockCommands.parseSetblock(in);
      case "stop" -> ServerCommands.stopServer();
      case "summon" -> EntityCommands.parseSummon(in);
      case "tag" -> EntityCommands.parseTag(in);
      case "teleport", "tp" -> EntityCommands.parseTeleport(in);
      case "tellraw" -> ChatCommands.parseTellraw(in);
      case "tick" -> TickCommand.parse(in);
      case "time" -> WorldCommands.parseTime(in);
      case "title" -> ChatCommands.title(in);
      case "trigger" -> ScoreboardCommand.trigger(in);
      default -> ModCommands.parse(name, in);
    };
  }

  private static int getRequiredLevel(String command) {
    return switch (command) {
      case "stop", "save-all", "save-off", "save-on" -> OWNER_LEVEL;
      case "tick" -> 3;
      default -> 0;
    };
  }
}
