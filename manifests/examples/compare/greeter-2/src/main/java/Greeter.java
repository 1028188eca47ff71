package greeter;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import net.fabricmc.api.ModInitializer;
import net.fabricmc.fabric.api.command.v2.CommandRegistrationCallback;
import net.minecraft.commands.Commands;
import net.minecraft.network.chat.Component;

/** Adds {@code greet}, with the greeting in {@code config/greeter.txt}. It reads any language. */
public final class Greeter implements ModInitializer {
  @Override
  public void onInitialize() {
    String greeting = readGreeting();
    CommandRegistrationCallback.EVENT.register((dispatcher, buildContext, selection) ->
        dispatcher.register(Commands.literal("greet").executes(context -> {
          context.getSource().sendSuccess(() -> Component.literal(greeting + ", world"), false);
          return 1;
        })));
  }

  private static String readGreeting() {
    try {
      return Files.readString(Path.of("config/greeter.txt"), StandardCharsets.UTF_8).strip();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
