package dev.labfleet.component;

import java.lang.reflect.Field;

/** The flag that makes the next game tick run `#minecraft:load`. The game sets it at startup and at each reload. */
final class LoadFunctions {
  /** Set for the fork of an episode, which continues a game that has already been loaded. */
  private static final boolean IS_RESUMED = Boolean.getBoolean("labfleet.resume");

  private LoadFunctions() {}

  /** A lab that does not resume needs no flag, so a game without it still gets a state file. */
  static String formatState(Object server) {
    try {
      return (boolean) Reflection.readField(getManager(server), "postReload") ? "pending" : "done";
    } catch (ReflectiveOperationException | RuntimeException | LinkageError unknownVersion) {
      return "unknown";
    }
  }

  /** Throws if the lab resumes a game and its load functions could run, or have run, once more than in the original. */
  static void restoreState(Object server, String state) throws ReflectiveOperationException {
    if (!IS_RESUMED) return;
    if (!state.equals("pending") && !state.equals("done"))
      throw new IllegalStateException("the snapshot does not record whether the load functions have run");
    Object manager = getManager(server);
    Field flag = Reflection.findField(manager, "postReload");
    if (!flag.getBoolean(manager)) throw new IllegalStateException("the load functions have already run again");
    flag.setBoolean(manager, state.equals("pending"));
  }

  private static Object getManager(Object server) throws ReflectiveOperationException {
    return Reflection.invokeMethod(server, "getFunctions");
  }
}
