package standin.carpet;

import net.fabricmc.api.ModInitializer;
import standin.server.Hooks;

/** The part of Carpet that labs use: fake players. */
public final class Carpet implements ModInitializer {
  @Override
  public void onInitialize() {
    Hooks.COMMAND_PARSERS.put("player", new PlayerCommand());
  }
}
