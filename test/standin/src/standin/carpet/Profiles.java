package standin.carpet;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;

/** Resolves a fake player's name as Carpet does: from usercache.json, or else from the account of that name. */
final class Profiles {
  /** The only account that the simulated profile service has. */
  private static final String ACCOUNT_NAME = "Romuser";

  private Profiles() {}

  static String resolveName(String name) {
    var entry = Pattern.compile("\"name\"\\s*:\\s*\"(" + Pattern.quote(name) + ")\"", Pattern.CASE_INSENSITIVE);
    var cached = entry.matcher(readUserCache());
    if (cached.find()) return cached.group(1);
    return name.equalsIgnoreCase(ACCOUNT_NAME) ? ACCOUNT_NAME : name;
  }

  private static String readUserCache() {
    try {
      return Files.readString(Path.of("usercache.json"));
    } catch (IOException missing) {
      return "";
    }
  }
}
