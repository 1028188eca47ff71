package standin.command;

import com.mojang.brigadier.Command;
import com.mojang.brigadier.arguments.ArgumentType;
import com.mojang.brigadier.arguments.IntegerArgumentType;
import com.mojang.brigadier.arguments.StringArgumentType;
import com.mojang.brigadier.context.CommandContext;
import com.mojang.brigadier.exceptions.CommandSyntaxException;
import com.mojang.brigadier.tree.ArgumentCommandNode;
import com.mojang.brigadier.tree.CommandNode;
import com.mojang.brigadier.tree.LiteralCommandNode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import net.minecraft.commands.CommandSourceStack;
import standin.server.Hooks;

/** Parses a command that a mod added. */
final class ModCommands {
  private ModCommands() {}

  static Action parse(String name, Input in) {
    if (Hooks.COMMAND_PARSERS.containsKey(name)) return Hooks.COMMAND_PARSERS.get(name).apply(in);
    CommandNode<CommandSourceStack> node = Hooks.MOD_COMMANDS.findNode(List.of(name));
    if (node == null) throw in.error(Input.UNKNOWN_COMMAND);
    var arguments = new HashMap<String, Object>();
    while (in.hasMore()) node = descend(node, in, arguments);
    Command<CommandSourceStack> command = node.getCommand();
    if (command == null) throw in.errorHere(Input.UNKNOWN_COMMAND);
    return source -> {
      try {
        return command.run(new CommandContext<>(source, arguments));
      } catch (CommandSyntaxException syntaxError) {
        throw new Failure(syntaxError.getMessage());
      }
    };
  }

  private static <S> CommandNode<S> descend(CommandNode<S> node, Input in, Map<String, Object> arguments) {
    for (CommandNode<S> child : node.getChildren()) {
      if (child instanceof LiteralCommandNode && in.accept(child.getName())) return child;
    }
    for (CommandNode<S> child : node.getChildren()) {
      if (child instanceof ArgumentCommandNode<S, ?> argument) {
        arguments.put(child.getName(), read(argument.getType(), in));
        return child;
      }
    }
    throw in.next().incorrect();
  }

  private static Object read(ArgumentType<?> type, Input in) {
    if (type instanceof IntegerArgumentType integer) return in.integer(integer.getMinimum());
    return switch (((StringArgumentType) type).getType()) {
      case SINGLE_WORD -> in.next().readUnquoted();
      case QUOTABLE_PHRASE -> in.next().readString();
      case GREEDY_PHRASE -> in.rest();
    };
  }
}
