package dev.labfleet.component;

import static dev.labfleet.component.Reflection.findField;
import static dev.labfleet.component.Reflection.invokeMethod;
import static dev.labfleet.component.Reflection.invokePrivateMethod;
import static dev.labfleet.component.Reflection.readField;

import java.lang.reflect.Field;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/**
 * The state of a fake player that its NBT omits: Carpet's action pack, and the game's state that the actions set or
 * depend on. It is written as `name=value` pairs. The sidecar compares them after a restore, so a property that has no
 * setter, or whose setter fails, is reported as a difference.
 */
final class PlayerActions {
  /** The value of a property that this version of Carpet or of the game does not have. */
  private static final String UNREADABLE = "?";
  private static final String NONE = "none";
  private static final List<String> ACTION_FIELDS = List.of("limit", "interval", "offset", "isContinuous", "count", "next");

  private interface Getter {
    Object get() throws ReflectiveOperationException;
  }

  private interface Setter {
    void set(String value) throws ReflectiveOperationException;
  }

  private record Property(Getter getter, Setter setter) {}

  private final Object player;
  /** The file is untrusted, so it can select only these properties, and never names a member. */
  private final Map<String, Property> properties = new LinkedHashMap<>();

  PlayerActions(Object player) {
    this.player = player;
    for (String name : List.of("forward", "strafing", "sneaking", "sprinting")) addField(this::getPack, name);
    for (String name : List.of("itemUseCooldown", "blockHitDelay", "curBlockDamageMP")) addField(this::getPack, name);
    addProperty("actions", this::formatActions, this::restoreActions);
    // The game resets these flags without Carpet's knowledge, as when an attack ends a sprint.
    for (String name : List.of("ShiftKeyDown", "Sprinting", "Swimming")) {
      addProperty("is" + name, () -> invokeMethod(player, "is" + name),
          value -> invokeMethod(player, "set" + name, Boolean.valueOf(value)));
    }
    addProperty("pose", () -> ((Enum<?>) invokeMethod(player, "getPose")).name(), this::restorePose);
    addProperty("heldItem", this::classifyHeldItem, this::restoreHeldItem);
    for (String name : List.of("jumping", "noJumpDelay", "attackStrengthTicker")) addField(() -> player, name);
    // The game keeps the progress of these two elsewhere.
    addProperty("isMiningBlock", () -> readField(getPack(), "currentBlock") != null, null);
    addProperty("isUsingItem", () -> invokeMethod(player, "isUsingItem"), null);
  }

  String formatState() {
    var pairs = new StringJoiner(" ");
    properties.forEach((name, property) -> pairs.add(name + "=" + readValue(property)));
    return pairs.toString();
  }

  void restoreState(String pairs) throws ReflectiveOperationException {
    // The game applies the attribute modifiers of a new player's items in its first tick, after it may have fought.
    if (!pairs.isEmpty()) invokePrivateMethod(player, "detectEquipmentUpdates");
    var values = new HashMap<String, String>();
    for (String pair : pairs.split(" ")) {
      String[] nameAndValue = pair.split("=", 2);
      if (nameAndValue.length == 2 && !nameAndValue[1].equals(UNREADABLE)) values.put(nameAndValue[0], nameAndValue[1]);
    }
    properties.forEach((name, property) -> {
      String value = values.get(name);
      try {
        if (value != null && property.setter != null && !value.equals(readValue(property))) property.setter.set(value);
      } catch (ReflectiveOperationException | RuntimeException | LinkageError reportedBySidecar) {
        // The property keeps a value that differs from the snapshot's.
      }
    });
  }

  private static String readValue(Property property) {
    try {
      return property.getter.get().toString();
    } catch (ReflectiveOperationException | RuntimeException | LinkageError unknownVersion) {
      return UNREADABLE;
    }
  }

  private void addProperty(String name, Getter getter, Setter setter) {
    properties.put(name, new Property(getter, setter));
  }

  private void addField(Getter owner, String name) {
    addProperty(name, () -> readField(owner.get(), name), value -> writeField(owner.get(), name, value));
  }

  private static void writeField(Object target, String name, String value) throws ReflectiveOperationException {
    Field field = findField(target, name);
    if (field.getType() == boolean.class) field.setBoolean(target, Boolean.parseBoolean(value));
    else if (field.getType() == int.class) field.setInt(target, Integer.parseInt(value));
    else if (Float.isFinite(Float.parseFloat(value))) field.setFloat(target, Float.parseFloat(value));
  }

  private Object getPack() throws ReflectiveOperationException {
    return invokeMethod(player, "getActionPack");
  }

  @SuppressWarnings("unchecked")
  private Map<Object, Object> getActions() throws ReflectiveOperationException {
    return (Map<Object, Object>) readField(getPack(), "actions");
  }

  /** Each action is its type and its `ACTION_FIELDS`. Carpet removes a finished action only on the next tick. */
  private String formatActions() throws ReflectiveOperationException {
    var actions = new StringJoiner(";").setEmptyValue(NONE);
    for (var entry : getActions().entrySet()) {
      if ((boolean) readField(entry.getValue(), "done")) continue;
      var action = new StringJoiner(",").add(((Enum<?>) entry.getKey()).name());
      for (String name : ACTION_FIELDS) action.add(readField(entry.getValue(), name).toString());
      actions.add(action.toString());
    }
    return actions.toString();
  }

  private void restoreActions(String text) throws ReflectiveOperationException {
    ClassLoader loader = getPack().getClass().getClassLoader();
    Class<?> typeEnum = loader.loadClass("carpet.helpers.EntityPlayerActionPack$ActionType");
    var constructor = loader.loadClass("carpet.helpers.EntityPlayerActionPack$Action")
        .getDeclaredConstructor(int.class, int.class, int.class, boolean.class);
    constructor.setAccessible(true);
    getActions().clear();
    if (text.equals(NONE)) return;
    for (String actionText : text.split(";")) {
      String[] values = actionText.split(",");
      Object action = constructor.newInstance(
          Integer.valueOf(values[1]), Integer.valueOf(values[2]), Integer.valueOf(values[3]), Boolean.valueOf(values[4]));
      writeField(action, "count", values[5]);
      writeField(action, "next", values[6]);
      getActions().put(invokeMethod(typeEnum, "valueOf", values[0]), action);
    }
  }

  private void restorePose(String name) throws ReflectiveOperationException {
    Class<?> poseEnum = ((Enum<?>) invokeMethod(player, "getPose")).getDeclaringClass();
    invokeMethod(player, "setPose", invokeMethod(poseEnum, "valueOf", name));
  }

  /** Which item the player's last tick saw in its main hand. A tick that sees another restarts the attack cooldown. */
  private String classifyHeldItem() throws ReflectiveOperationException {
    Object lastStack = readField(player, "lastItemInMainHand");
    if ((boolean) invokeMethod(lastStack, "isEmpty")) return NONE;
    Object currentItem = invokeMethod(invokeMethod(player, "getMainHandItem"), "getItem");
    return invokeMethod(lastStack, "getItem") == currentItem ? "current" : "previous";
  }

  private void restoreHeldItem(String value) throws ReflectiveOperationException {
    if (!value.equals("current")) return;
    findField(player, "lastItemInMainHand").set(player, invokeMethod(invokeMethod(player, "getMainHandItem"), "copy"));
  }
}
