package standin.command;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import standin.nbt.Compound;
import standin.nbt.Snbt;
import standin.nbt.Tags;

final class DataCommand {
  private DataCommand() {}

  static Action parse(Input in) {
    String verb = in.readOneOf("get", "merge", "modify", "remove");
    DataTarget target = DataTarget.parse(in);
    if (verb.equals("get")) return in.hasMore() ? getPath(target, in) : getAll(target);
    if (verb.equals("merge")) {
      Compound patch = SnbtReader.readCompound(in.next());
      return edit(target, (source, data) -> Tags.merge(data, patch));
    }
    var path = new NbtPath(in);
    if (verb.equals("remove")) return edit(target, (source, data) -> path.remove(data));
    String operation = in.readOneOf("set", "merge", "append", "prepend");
    Function<Source, Object> operand = operand(in);
    return edit(target, (source, data) -> {
      Object value = operand.apply(source);
      path.update(data, current -> apply(operation, current, Tags.copy(value)));
    });
  }

  private static Action getAll(DataTarget target) {
    return source -> {
      DataTarget.Holder holder = target.resolve(source);
      return source.reply(holder.contentsLabel() + Snbt.print(holder.data()), 1);
    };
  }

  private static Action getPath(DataTarget target, Input in) {
    var path = new NbtPath(in);
    double scale = in.hasMore() ? in.decimal() : 1;
    return source -> {
      DataTarget.Holder holder = target.resolve(source);
      List<Object> found = path.require(holder.data());
      if (found.size() > 1) throw new Failure("This argument accepts a single NBT value");
      return source.reply(holder.contentsLabel() + Snbt.print(found.getFirst()), measure(found.getFirst(), scale));
    };
  }

  private static int measure(Object tag, double scale) {
    if (tag instanceof Number number) return (int) Math.floor(number.doubleValue() * scale);
    if (tag instanceof String text) return text.length();
    return tag instanceof Compound compound ? compound.size() : ((List<?>) tag).size();
  }

  private static Function<Source, Object> operand(Input in) {
    if (in.readOneOf("value", "from").equals("value")) {
      Object value = SnbtReader.readValue(in.next());
      return source -> value;
    }
    DataTarget origin = DataTarget.parse(in);
    if (!in.hasMore()) return source -> origin.resolve(source).data();
    var path = new NbtPath(in);
    return source -> path.require(origin.resolve(source).data()).getLast();
  }

  private static Object apply(String operation, Object current, Object value) {
    if (operation.equals("set")) return value;
    if (operation.equals("merge")) {
      Compound merged = asCompound(current == null ? new Compound() : current);
      Tags.merge(merged, asCompound(value));
      return merged;
    }
    if (current != null && !(current instanceof List)) throw new Failure("Expected a list: got " + Snbt.print(current));
    var items = new ArrayList<Object>(current == null ? List.of() : (List<?>) current);
    items.add(operation.equals("append") ? items.size() : 0, value);
    return items;
  }

  private static Compound asCompound(Object tag) {
    if (tag instanceof Compound compound) return compound;
    throw new Failure("Expected an object: got " + Snbt.print(tag));
  }

  private static Action edit(DataTarget target, BiConsumer<Source, Compound> change) {
    return source -> {
      DataTarget.Holder holder = target.resolve(source);
      Compound changed = Tags.copy(holder.data());
      change.accept(source, changed);
      if (changed.equals(holder.data())) {
        throw new Failure("Nothing changed. The specified properties already have these values");
      }
      holder.writer().accept(changed);
      return source.confirmChange(holder.modifiedMessage(), 1);
    };
  }
}
