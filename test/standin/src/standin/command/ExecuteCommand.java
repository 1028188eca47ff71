package standin.command;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import standin.entity.Entity;
import standin.world.Objective;

/** Each stage turns every source into any number of others; the final command then runs once for each. */
final class ExecuteCommand implements Instruction {
  /** From a forking stage on, every error is swallowed. */
  private record Stage(boolean forks, Function<Source, List<Source>> apply) {}

  private final List<Stage> stages = new ArrayList<>();
  private Instruction command;

  ExecuteCommand(Input in) {
    while (command == null) readSubcommand(in);
  }

  @Override
  public void perform(Source origin) {
    List<Source> sources = List.of(origin);
    boolean forked = false;
    for (Stage stage : stages) {
      forked |= stage.forks;
      var next = new ArrayList<Source>();
      forEach(sources, forked, source -> next.addAll(stage.apply.apply(source)));
      sources = next;
    }
    forEach(sources, forked, command::perform);
  }

  private static void forEach(List<Source> sources, boolean swallowErrors, Consumer<Source> step) {
    for (Source source : sources) {
      try {
        step.accept(source);
      } catch (Failure failure) {
        if (!swallowErrors) throw failure;
      }
    }
  }

  private void readSubcommand(Input in) {
    switch (in.word()) {
      case "run" -> {
        if (!in.accept("execute")) command = Dispatcher.parse(in);
      }
      case "as" -> forkOver(Selector.entities(in), Source::as);
      case "at" -> forkOver(Selector.entities(in), (source, entity) -> source.at(entity.position, entity.rotation));
      case "positioned" -> readPositioned(in);
      case "in" -> in.readOneOf("overworld", "minecraft:overworld");
      case "if" -> readCondition(in, true);
      case "unless" -> readCondition(in, false);
      case "store" -> readStore(in);
      default -> throw in.incorrect();
    }
  }

  private void readPositioned(Input in) {
    if (in.accept("as")) {
      forkOver(Selector.entities(in), (source, entity) -> source.at(entity.position, source.rotation));
    } else {
      Coordinates at = Coordinates.ofPoint(in);
      redirect(source -> source.at(at.point(source), source.rotation));
    }
  }

  private void readCondition(Input in, boolean expected) {
    Condition condition = Condition.parse(in);
    if (in.hasMore()) {
      stages.add(new Stage(true, source -> condition.isSatisfied(source) == expected ? List.of(source) : List.of()));
    } else {
      command = condition.asTest(expected);
    }
  }

  private void readStore(Input in) {
    boolean storesResult = in.readOneOf("result", "success").equals("result");
    String kind = in.readOneOf("score", "storage", "entity");
    Function<Source, Consumer<Integer>> destination = kind.equals("score") ? createScoreWriter(in) : createDataWriter(kind, in);
    redirect(source -> {
      Consumer<Integer> writer = destination.apply(source);
      return source.withMessageSink((success, result) -> writer.accept(storesResult ? result : success ? 1 : 0));
    });
  }

  private static Function<Source, Consumer<Integer>> createScoreWriter(Input in) {
    Scores target = Scores.parse(in);
    return source -> {
      List<ScoreHolders.Holder> holders = target.holders().resolve(source);
      Objective objective = target.objective(source);
      return value -> holders.forEach(holder -> objective.scores.put(holder.key(), value));
    };
  }

  private static Function<Source, Consumer<Integer>> createDataWriter(String kind, Input in) {
    DataTarget target = DataTarget.parse(kind, in);
    var path = new NbtPath(in);
    char type = in.readOneOf("byte", "short", "int", "long", "float", "double").charAt(0);
    double scale = in.decimal();
    return source -> value -> {
      DataTarget.Holder holder = target.resolve(source);
      path.update(holder.data(), old -> SnbtReader.convert(value * scale, type));
      holder.writer().accept(holder.data());
    };
  }

  private void forkOver(Selector selector, BiFunction<Source, Entity, Source> vary) {
    stages.add(new Stage(
        true, source -> selector.find(source).stream().map(each -> vary.apply(source, each)).toList()));
  }

  private void redirect(UnaryOperator<Source> vary) {
    stages.add(new Stage(false, source -> List.of(vary.apply(source))));
  }
}
