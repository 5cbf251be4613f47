package io.kinesisefo.deserializer;

import static io.kinesisefo.deserializer.WrappersTest.record;
import static io.kinesisefo.testing.Payloads.logs;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kinesisefo.deserializer.guard.GuardedCollector;
import java.io.IOException;
import java.text.ParseException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.eventtime.TimestampAssigner;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkGenerator;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.util.ListCollector;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.types.Either;
import org.apache.flink.util.Collector;
import org.apache.flink.util.InstantiationUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DeadLettersTest {
  /** Emits each of a payload's numbers, until one is none. */
  private static final KinesisDeserializer<Integer> NUMBERS =
      (record, out) -> {
        for (String number : new String(record.data(), UTF_8).split(",", -1)) {
          out.collect(number.equals("null") ? null : Integer.valueOf(number));
        }
      };

  private final List<Either<BadRecord, Integer>> elements = new ArrayList<>();
  private int counted;

  @Test
  void aLetterHasItsRecordAndFollowsTheValuesThatCameBeforeTheException() throws IOException {
    read(NUMBERS, "1,null,2,x,3".getBytes(UTF_8));

    assertThat(elements).hasSize(3).startsWith(Either.Right(1), Either.Right(2));
    BadRecord letter = elements.get(2).left();
    assertThat(letter.data).asString(UTF_8).isEqualTo("1,null,2,x,3");
    assertThat(letter)
        .extracting("partitionKey", "arrivalMillis", "logEventId", "valuesEmitted")
        .containsExactly("key", 42L, null, 2);
    assertThat(letter)
        .hasToString(
            "Bad record 7 (user record 3) in shard of stream: "
                + "java.lang.NumberFormatException: For input string: \"x\"");
  }

  @Test
  void eachBadLogEventIsALetterAndIsCounted() throws IOException {
    read(CloudWatchLogsDeserializer.around(NUMBERS), logs("DATA_MESSAGE", "1", "x", "2,y", "3"));

    assertThat(elements)
        .map(
            each ->
                each.isRight()
                    ? "" + each.right()
                    : each.left().logEventId
                        + (" " + new String(each.left().data, UTF_8))
                        + (" " + each.left().valuesEmitted))
        .containsExactly("1", "e1 x 0", "2", "e2 2,y 1", "3");
    assertThat(counted).isEqualTo(2);
  }

  @Test
  void anErrorNamesItsCausesWithinBounds() throws IOException {
    Exception outer = new ParseException("x".repeat(1 << 20), 0);
    outer.initCause(new IllegalStateException("the root", outer));
    read((record, out) -> DeadLettersTest.<RuntimeException>sneak(outer), new byte[0]);

    assertThat(elements.get(0).left().error)
        .startsWith("java.text.ParseException: xxx")
        .contains("x...\nCaused by: java.lang.IllegalStateException: the root")
        .hasSizeLessThan(11_000);
  }

  @Test
  void aBrokenClassPathIsNoBadRecord() {
    KinesisDeserializer<Integer> broken =
        (record, out) -> {
          throw new NoClassDefFoundError();
        };
    assertThatThrownBy(() -> read(broken, new byte[0]))
        .hasCauseInstanceOf(NoClassDefFoundError.class)
        .hasMessageContaining("--skip stream,shard,7,3");
    assertThat(elements).isEmpty();
  }

  /** The operator fails at the first element, which is a value or a letter. */
  @ParameterizedTest
  @CsvSource({"1,PASSES", "1,WRAPS", "1,SWALLOWS", "x,PASSES"})
  void aChainedOperatorsExceptionIsNoBadRecord(String first, String manner) {
    RuntimeException failure = new IllegalStateException("operator");
    Collector<Either<BadRecord, Integer>> failing =
        new ListCollector<>(elements) {
          @Override
          public void collect(Either<BadRecord, Integer> element) {
            super.collect(element);
            throw failure;
          }
        };
    KinesisDeserializer<Integer> inner =
        (record, out) -> {
          try {
            NUMBERS.deserialize(record, out);
          } catch (IllegalStateException e) {
            if (manner.equals("PASSES")) {
              throw e;
            } else if (manner.equals("WRAPS")) {
              throw new IOException(e);
            }
          }
        };

    KinesisRecord plain = record(first.getBytes(UTF_8));
    assertThatThrownBy(() -> DeadLetters.around(inner).deserialize(plain, failing))
        .isSameAs(failure);
    KinesisRecord batch = record(logs("DATA_MESSAGE", first, "2"));
    assertThatThrownBy(
            () ->
                DeadLetters.around(CloudWatchLogsDeserializer.around(inner))
                    .deserialize(batch, failing))
        .isSameAs(failure);
    assertThat(elements).hasSize(2).allMatch(each -> each.isRight() == first.equals("1"));
  }

  @Test
  void aLetterKeepsItsArrivalTimeAndMovesNoWatermark() throws Exception {
    WatermarkStrategy<Either<BadRecord, Integer>> strategy =
        InstantiationUtil.clone(
            DeadLetters.watermarks(
                WatermarkStrategy.<Integer>forMonotonousTimestamps()
                    .withTimestampAssigner((value, arrival) -> value)
                    .withWatermarkAlignment("all", Duration.ofSeconds(5))));
    TimestampAssigner<Either<BadRecord, Integer>> assigner = strategy.createTimestampAssigner(null);
    WatermarkGenerator<Either<BadRecord, Integer>> generator =
        strategy.createWatermarkGenerator(null);
    List<Long> times = new ArrayList<>();
    WatermarkOutput output =
        new WatermarkOutput() {
          @Override
          public void emitWatermark(Watermark watermark) {
            times.add(watermark.getTimestamp());
          }

          @Override
          public void markIdle() {}

          @Override
          public void markActive() {}
        };

    read(NUMBERS, "10,x".getBytes(UTF_8));
    for (Either<BadRecord, Integer> element : elements) {
      long timestamp = assigner.extractTimestamp(element, 9000);
      times.add(timestamp);
      generator.onEvent(element, timestamp, output);
    }
    generator.onPeriodicEmit(output);

    assertThat(times).containsExactly(10L, 9000L, 9L);
    assertThat(strategy.getAlignmentParameters().getWatermarkGroup()).isEqualTo("all");
  }

  @Test
  void theSplitKeepsTheSourcesParallelismAndTheValuesType() {
    DataStream<Either<BadRecord, List<Long>>> source =
        StreamExecutionEnvironment.getExecutionEnvironment()
            .setParallelism(8)
            .fromSequence(0, 1)
            .map(
                n -> Either.<BadRecord, List<Long>>Right(List.of(n)),
                Types.EITHER(DeadLetters.TAG.getTypeInfo(), Types.LIST(Types.LONG)))
            .setParallelism(3);

    DataStream<List<Long>> values = DeadLetters.split(source);

    assertThat(values.getParallelism()).isEqualTo(3);
    assertThat(values.getType()).isEqualTo(Types.LIST(Types.LONG));
  }

  private void read(KinesisDeserializer<Integer> inner, byte[] payload) throws IOException {
    DeadLetters.around(inner).deserialize(record(payload), new Output());
  }

  @SuppressWarnings("unchecked")
  private static <E extends Exception> void sneak(Exception exception) throws E {
    throw (E) exception;
  }

  private final class Output extends GuardedCollector<Either<BadRecord, Integer>> {
    @Override
    protected void emit(Either<BadRecord, Integer> element) {
      elements.add(element);
    }

    @Override
    protected void onBadRecord(KinesisRecord record, Exception cause, int emitted) {
      throw new AssertionError("A dead letter is no failure", cause);
    }

    @Override
    protected void countDeadLetter() {
      counted++;
    }
  }
}
