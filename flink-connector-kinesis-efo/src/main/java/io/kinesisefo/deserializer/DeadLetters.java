package io.kinesisefo.deserializer;

import static java.util.Objects.requireNonNull;
import static org.apache.flink.util.Preconditions.checkArgument;

import io.kinesisefo.deserializer.guard.DeadLetterDeserializer;
import io.kinesisefo.deserializer.guard.DeadLetterWatermarks;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.typeutils.EitherTypeInfo;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.types.Either;
import org.apache.flink.util.Collector;
import org.apache.flink.util.OutputTag;
import org.jspecify.annotations.Nullable;

/**
 * Sends bad records to a side output. A Flink source has one output only, so it emits either a
 * {@link BadRecord} or a value, and a chained operator parts the two.
 *
 * <pre>{@code
 * KinesisEfoSource<Either<BadRecord, Order>> source =
 *     KinesisEfoSource.<Either<BadRecord, Order>>builder()
 *         .setStreamArn(arn)
 *         .setConsumerName("billing")
 *         .setDeserializer(DeadLetters.around(schema))
 *         .build();
 * SingleOutputStreamOperator<Order> orders =
 *     DeadLetters.split(env.fromSource(source, DeadLetters.watermarks(strategy), "orders"));
 * DataStream<BadRecord> bad = orders.getSideOutput(DeadLetters.TAG);
 * }</pre>
 */
@PublicEvolving
public final class DeadLetters {
  /** The side output of {@link #split}. If nothing reads it, bad records are dropped. */
  public static final OutputTag<BadRecord> TAG =
      new OutputTag<>("kinesis-efo-dead-letters", Types.POJO(BadRecord.class));

  private DeadLetters() {}

  /** Emits the schema's values, and a {@link BadRecord} whenever it throws an exception. */
  public static <T> KinesisDeserializer<Either<BadRecord, T>> around(
      DeserializationSchema<T> schema) {
    return around(KinesisDeserializer.of(requireNonNull(schema, "schema")));
  }

  /**
   * Emits the deserializer's values, and a {@link BadRecord} whenever it throws an exception. Put
   * this outside all other wrappers, so that it covers their failures too.
   */
  public static <T> KinesisDeserializer<Either<BadRecord, T>> around(
      KinesisDeserializer<T> deserializer) {
    return new EitherDeserializer<>(requireNonNull(deserializer, "deserializer"));
  }

  /**
   * Applies a strategy to the values alone. A bad record has its arrival time as its timestamp, and
   * never moves the watermark.
   */
  public static <T> WatermarkStrategy<Either<BadRecord, T>> watermarks(
      WatermarkStrategy<T> strategy) {
    return new EitherWatermarks<>(requireNonNull(strategy, "strategy"));
  }

  /** Returns the values, with the bad records in the side output {@link #TAG}. */
  public static <T> SingleOutputStreamOperator<T> split(DataStream<Either<BadRecord, T>> stream) {
    checkArgument(
        stream.getType() instanceof EitherTypeInfo,
        "The stream's type is %s. Leave the type to the source, or give it as Types.EITHER.",
        stream.getType());
    SingleOutputStreamOperator<T> values =
        stream
            .process(new Split<T>())
            .returns(((EitherTypeInfo<BadRecord, T>) stream.getType()).getRightType())
            .name("Dead letters");
    // With another parallelism, Flink would deal the records out and lose each key's order.
    values
        .getTransformation()
        .setParallelism(
            stream.getParallelism(), stream.getTransformation().isParallelismConfigured());
    return values;
  }

  private static final class EitherDeserializer<T>
      extends DeadLetterDeserializer<T, Either<BadRecord, T>> {
    private static final long serialVersionUID = 1L;

    EitherDeserializer(KinesisDeserializer<T> inner) {
      super(inner);
    }

    @Override
    protected Either<BadRecord, T> good(T value) {
      return Either.Right(value);
    }

    @Override
    protected Either<BadRecord, T> bad(KinesisRecord record, String error, int valuesEmitted) {
      return Either.Left(new BadRecord(record, error, valuesEmitted));
    }

    @Override
    public TypeInformation<Either<BadRecord, T>> getProducedType() {
      return Types.EITHER(TAG.getTypeInfo(), inner.getProducedType());
    }
  }

  private static final class EitherWatermarks<T>
      extends DeadLetterWatermarks<T, Either<BadRecord, T>> {
    private static final long serialVersionUID = 1L;

    EitherWatermarks(WatermarkStrategy<T> strategy) {
      super(strategy);
    }

    @Override
    protected @Nullable T valueOf(Either<BadRecord, T> element) {
      return element.isRight() ? element.right() : null;
    }
  }

  private static final class Split<T> extends ProcessFunction<Either<BadRecord, T>, T> {
    private static final long serialVersionUID = 1L;

    @Override
    public void processElement(Either<BadRecord, T> element, Context context, Collector<T> out) {
      if (element.isRight()) {
        out.collect(element.right());
      } else {
        context.output(TAG, element.left());
      }
    }
  }
}
