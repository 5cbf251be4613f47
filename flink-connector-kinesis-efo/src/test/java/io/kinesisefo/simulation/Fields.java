package io.kinesisefo.simulation;

import java.lang.reflect.Field;

/** Looks at what Flink and the reader keep to themselves. */
public final class Fields {
  private Fields() {}

  @SuppressWarnings("unchecked")
  public static <T> T read(Object owner, String... path) {
    Object value = owner;
    try {
      for (String name : path) {
        Field field = value.getClass().getDeclaredField(name);
        field.setAccessible(true);
        value = field.get(value);
      }
    } catch (ReflectiveOperationException e) {
      throw new AssertionError(e);
    }
    return (T) value;
  }
}
