package standin.common;

/** How the stand-in loader gets its entrypoints run. The real loader leaves this unset, and patches the game. */
public final class LoaderHook {
  public static Runnable entrypoints;

  private LoaderHook() {}
}
