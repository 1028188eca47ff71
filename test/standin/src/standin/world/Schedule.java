package standin.world;

import java.util.ArrayList;
import java.util.List;
import standin.nbt.Compound;

/** Functions and function tags that wait for a game time. */
public final class Schedule {
  private record Event(String reference, long due) {}

  private final List<Event> events = new ArrayList<>();

  Schedule(Compound saved) {
    for (Compound event : saved.list("events", Compound.class)) add(event.text("id"), event.number("due").longValue());
  }

  Compound save() {
    var saved = new ArrayList<Compound>();
    for (Event event : events) saved.add(new Compound().with("id", event.reference).with("due", event.due));
    return new Compound().with("events", saved);
  }

  public void add(String reference, long due) {
    int index = 0;
    while (index < events.size() && events.get(index).due <= due) index++;
    events.add(index, new Event(reference, due));
  }

  /** Returns how many events were removed. */
  public int clear(String reference) {
    int before = events.size();
    events.removeIf(event -> event.reference.equals(reference));
    return before - events.size();
  }

  /** Removes and returns the earliest event that is due, or null. */
  public String takeDue(long gameTime) {
    return events.isEmpty() || events.getFirst().due > gameTime ? null : events.removeFirst().reference;
  }
}
