package standin.command;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import standin.nbt.Compound;
import standin.nbt.Tags;

/** A path such as {@code a.b[0]}, {@code list[].id}, {@code list[{id:1}]} or {@code {flag:1b}}. */
final class NbtPath {
  /** A reference to an NBT value, which may be absent. */
  record Slot(Object value, Consumer<Object> setter, Runnable remover) {}

  private interface Node extends Function<Slot, Stream<Slot>> {}

  private final List<Node> nodes = new ArrayList<>();
  private final String text;

  NbtPath(Input in) {
    in.next();
    do {
      nodes.add(node(in));
      in.take('.');
    } while (in.peek() != ' ');
    text = in.argument();
  }

  List<Object> find(Compound root) {
    return slots(root, false).stream().map(Slot::value).filter(Objects::nonNull).toList();
  }

  List<Object> require(Compound root) {
    List<Object> found = find(root);
    if (found.isEmpty()) throw createNotFoundFailure();
    return found;
  }

  /** Replaces each value, which is null where there is none yet, and creates missing compounds on the way. */
  void update(Compound root, UnaryOperator<Object> change) {
    List<Slot> slots = slots(root, true);
    if (slots.isEmpty()) throw createNotFoundFailure();
    for (Slot slot : slots) slot.setter.accept(change.apply(slot.value));
  }

  void remove(Compound root) {
    for (Slot slot : slots(root, false).reversed()) slot.remover.run();
  }

  private Failure createNotFoundFailure() {
    return new Failure("Found no elements matching " + text);
  }

  private List<Slot> slots(Compound root, boolean create) {
    List<Slot> slots = List.of(new Slot(root, replacement -> {}, () -> {}));
    for (Node node : nodes) slots = slots.stream().map(slot -> create ? filled(slot) : slot).flatMap(node).toList();
    return slots;
  }

  private static Slot filled(Slot slot) {
    if (slot.value != null) return slot;
    var created = new Compound();
    slot.setter.accept(created);
    return new Slot(created, slot.setter, slot.remover);
  }

  private static Node node(Input in) {
    if (in.peek() == '{') return matching(SnbtReader.readCompound(in));
    if (!in.take('[')) return member(in);
    Node node;
    if (in.peek() == '{') {
      Node filter = matching(SnbtReader.readCompound(in));
      node = slot -> items(slot).stream().flatMap(filter);
    } else {
      node = in.peek() == ']' ? slot -> items(slot).stream() : item(in.readInteger());
    }
    if (!in.take(']')) throw in.errorHere("Expected ']'");
    return node;
  }

  private static Node member(Input in) {
    String key = in.atQuote() ? in.readString() : in.until(" .[]{}");
    if (key.isEmpty()) throw in.errorHere("Invalid NBT path element");
    return slot -> slot.value instanceof Compound parent
        ? Stream.of(new Slot(parent.get(key), value -> parent.put(key, value), () -> parent.remove(key)))
        : Stream.empty();
  }

  private static Node matching(Compound pattern) {
    return slot -> Tags.matches(slot.value, pattern) ? Stream.of(slot) : Stream.empty();
  }

  private static Node item(int index) {
    return slot -> {
      List<Slot> items = index < 0 ? items(slot).reversed() : items(slot);
      return items.stream().skip(index < 0 ? ~index : index).limit(1);
    };
  }

  @SuppressWarnings("unchecked")
  private static List<Slot> items(Slot slot) {
    List<Object> list = slot.value instanceof List ? (List<Object>) slot.value : List.of();
    var slots = new ArrayList<Slot>();
    for (Object item : list) {
      int index = slots.size();
      slots.add(new Slot(item, value -> list.set(index, value), () -> list.remove(index)));
    }
    return slots;
  }
}
