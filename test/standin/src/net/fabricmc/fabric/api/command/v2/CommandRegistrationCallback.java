package net.fabricmc.fabric.api.command.v2;

import com.mojang.brigadier.CommandDispatcher;
import net.fabricmc.fabric.api.event.Event;
import net.minecraft.commands.CommandBuildContext;
import net.minecraft.commands.CommandSourceStack;
import net.minecraft.commands.Commands;
import standin.server.Hooks;

@FunctionalInterface
public interface CommandRegistrationCallback {
  Event<CommandRegistrationCallback> EVENT = new Event<>() {
    @Override
    public void register(CommandRegistrationCallback listener) {
      listener.register(Hooks.MOD_COMMANDS, new CommandBuildContext() {}, Commands.CommandSelection.DEDICATED);
    }
  };

  void register(
      CommandDispatcher<CommandSourceStack> dispatcher,
      CommandBuildContext buildContext,
      Commands.CommandSelection selection);
}
