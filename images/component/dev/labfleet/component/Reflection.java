package dev.labfleet.component;

import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Access to the game's members by name. Only the server thread may call it. */
final class Reflection {
  private static final Map<List<Object>, Method> METHODS = new HashMap<>();

  private Reflection() {}

  /** Calls the public method `name` that accepts `arguments`. If `target` is a class, the method is static. */
  static Object invokeMethod(Object target, String name, Object... arguments) throws ReflectiveOperationException {
    Class<?> type = target instanceof Class<?> owner ? owner : target.getClass();
    List<Object> key = List.of(type, name);
    if (!METHODS.containsKey(key)) METHODS.put(key, findMethod(type, name, arguments));
    return METHODS.get(key).invoke(target, arguments);
  }

  /** Calls the method `name`, which has no parameters and any visibility. */
  static void invokePrivateMethod(Object target, String name) throws ReflectiveOperationException {
    for (Class<?> type = target.getClass(); type != null; type = type.getSuperclass()) {
      for (Method method : type.getDeclaredMethods()) {
        if (!method.getName().equals(name) || method.getParameterCount() > 0 || !method.trySetAccessible()) continue;
        method.invoke(target);
        return;
      }
    }
    throw new NoSuchMethodException(target.getClass().getName() + "." + name);
  }

  static Object readField(Object target, String name) throws ReflectiveOperationException {
    return findField(target, name).get(target);
  }

  static Field findField(Object target, String name) throws NoSuchFieldException {
    for (Field field : listFields(target)) {
      if (field.getName().equals(name) && field.trySetAccessible()) return field;
    }
    throw new NoSuchFieldException(target.getClass().getName() + "." + name);
  }

  /** Finds the maps that `target` references through at most `depth` fields. */
  static List<Map<?, ?>> findMaps(Object target, int depth) throws ReflectiveOperationException {
    if (target instanceof Map<?, ?> map) return List.of(map);
    var maps = new ArrayList<Map<?, ?>>();
    if (target == null || depth == 0) return maps;
    for (Field field : listFields(target)) {
      if (field.trySetAccessible()) maps.addAll(findMaps(field.get(target), depth - 1));
    }
    return maps;
  }

  private static List<Field> listFields(Object target) {
    var fields = new ArrayList<Field>();
    for (Class<?> type = target.getClass(); type != null; type = type.getSuperclass()) {
      for (Field field : type.getDeclaredFields()) if (!Modifier.isStatic(field.getModifiers())) fields.add(field);
    }
    return fields;
  }

  private static Method findMethod(Class<?> type, String name, Object[] arguments) throws NoSuchMethodException {
    for (Method method : type.getMethods()) {
      Class<?>[] parameters = method.getParameterTypes();
      boolean matches = method.getName().equals(name) && parameters.length == arguments.length;
      for (int index = 0; matches && index < parameters.length; index++) {
        matches = MethodType.methodType(parameters[index]).wrap().returnType().isInstance(arguments[index]);
      }
      if (matches && method.trySetAccessible()) return method;
    }
    throw new NoSuchMethodException(type.getName() + "." + name);
  }
}
