package standin.command;

import java.util.List;
import standin.entity.Entity;

/** Score holders: a plain name such as {@code #state}, a selector, or {@code *} for every holder. */
@FunctionalInterface
interface ScoreHolders {
  /** An entity's scoreboard key is its UUID, while replies use its display name. */
  record Holder(String key, String name) {
    Holder(String name) {
      this(name, name);
    }

    Holder(Entity entity) {
      this(entity.scoreHolder(), entity.name());
    }
  }

  List<Holder> resolve(Source source);

  static ScoreHolders parse(Input in) {
    if (in.next().peek() == '@') {
      Selector selector = Selector.read(in);
      return source -> selector.require(source).stream().map(Holder::new).toList();
    }
    String name = in.until(" ");
    if (name.equals("*")) return source -> source.world.scoreboard.holders().stream().map(Holder::new).toList();
    return source -> List.of(new Holder(name));
  }
}
