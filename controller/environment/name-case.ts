/**
 * Rewrites each selector argument `name=PLAYER` in `command` to the player's name in the game. The game matches that
 * argument case-sensitively, and Carpet gives a player the case of the Mojang account of the same name.
 * `actualNames` maps a name from the playtest's spec to the name in the game.
 */
export const applyActualNames = (command: string, actualNames: ReadonlyMap<string, string>): string =>
  command.replaceAll(/(?<=[[,]\s*name\s*=\s*!?\s*["']?)\w+(?=["']?\s*[,\]])/g, (name) => actualNames.get(name) ?? name);
