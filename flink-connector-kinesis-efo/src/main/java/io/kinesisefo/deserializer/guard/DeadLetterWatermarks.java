package io.kinesisefo.deserializer.guard;

import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.eventtime.NoWatermarksGenerator;
import org.apache.flink.api.common.eventtime.TimestampAssigner;
import org.apache.flink.api.common.eventtime.TimestampAssignerSupplier;
import org.apache.flink.api.common.eventtime.WatermarkAlignmentParams;
import org.apache.flink.api.common.eventtime.WatermarkGenerator;
import org.apache.flink.api.common.eventtime.WatermarkGeneratorSupplier;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.jspecify.annotations.Nullable;

/**
 * Shows a strategy only the good values. A dead letter has no event time, and its arrival time may
 * be so far ahead of the values' that it would make them late.
 *
 * @param <T> the type of the values
 * @param <E> the type of a {@link DeadLetterDeserializer}'s elements
 */
@Internal
public abstract class DeadLetterWatermarks<T, E> implements WatermarkStrategy<E> {
  private static final long serialVersionUID = 1L;

  private final WatermarkStrategy<T> strategy;

  protected DeadLetterWatermarks(WatermarkStrategy<T> strategy) {
    this.strategy = strategy;
  }

  /** Null for a dead letter. */
  protected abstract @Nullable T valueOf(E element);

  @Override
  public final TimestampAssigner<E> createTimestampAssigner(
      TimestampAssignerSupplier.Context context) {
    TimestampAssigner<T> assigner = strategy.createTimestampAssigner(context);
    return (element, arrivalMillis) -> {
      T value = valueOf(element);
      return value == null ? arrivalMillis : assigner.extractTimestamp(value, arrivalMillis);
    };
  }

  @Override
  public final WatermarkGenerator<E> createWatermarkGenerator(
      WatermarkGeneratorSupplier.Context context) {
    WatermarkGenerator<T> generator = strategy.createWatermarkGenerator(context);
    if (generator instanceof NoWatermarksGenerator) {
      return new NoWatermarksGenerator<>(); // By this the reader knows that the job has none.
    }
    return new WatermarkGenerator<>() {
      @Override
      public void onEvent(E element, long timestamp, WatermarkOutput output) {
        T value = valueOf(element);
        if (value != null) {
          generator.onEvent(value, timestamp, output);
        }
      }

      @Override
      public void onPeriodicEmit(WatermarkOutput output) {
        generator.onPeriodicEmit(output);
      }
    };
  }

  @Override
  public final WatermarkAlignmentParams getAlignmentParameters() {
    return strategy.getAlignmentParameters();
  }
}
