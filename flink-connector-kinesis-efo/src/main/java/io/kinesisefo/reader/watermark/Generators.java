package io.kinesisefo.reader.watermark;

import io.kinesisefo.loop.Unsupported;
import java.lang.reflect.Field;
import org.apache.flink.api.common.eventtime.WatermarkGenerator;
import org.apache.flink.api.connector.source.SourceOutput;

/**
 * Reaches the watermark generator inside one of Flink's outputs.
 *
 * <p>No public interface shows a reader the user's watermarks, or whether their idleness time-out
 * has run out. Without both, a shard that has waited can only be made to time out again by
 * replacing its output, which forgets its watermark.
 */
final class Generators {
  private Generators() {}

  /** Puts another generator into the output, and returns the one that was there. */
  @SuppressWarnings("unchecked") // An output and its generator have the same type argument.
  static <T> WatermarkGenerator<T> swap(SourceOutput<T> output, WatermarkGenerator<T> next) {
    try {
      Field field = fieldIn(output.getClass());
      field.setAccessible(true);
      WatermarkGenerator<T> before = (WatermarkGenerator<T>) field.get(output);
      field.set(output, next);
      return before;
    } catch (ReflectiveOperationException e) {
      throw Unsupported.flink("finds no watermark generator in " + output.getClass(), e);
    }
  }

  private static Field fieldIn(Class<?> output) throws NoSuchFieldException {
    for (Class<?> type = output; type != null; type = type.getSuperclass()) {
      for (Field field : type.getDeclaredFields()) {
        if (field.getType() == WatermarkGenerator.class) {
          return field;
        }
      }
    }
    throw new NoSuchFieldException("of type WatermarkGenerator");
  }
}
