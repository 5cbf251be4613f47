package io.kinesisefo.deserializer;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kinesisefo.KinesisEfoSource;
import io.kinesisefo.emulator.EmulatedStream;
import io.kinesisefo.testing.ClusterTest;
import io.kinesisefo.testing.Ledger;
import io.kinesisefo.testing.MixedPayloads;
import io.kinesisefo.testing.Sources;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.types.Either;
import org.apache.flink.util.Collector;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DeadLettersITCase extends ClusterTest {
  @ParameterizedTest
  @ValueSource(strings = {"NONE", "GZIP", "CLOUDWATCH_LOGS"})
  void valuesAndLettersComeOnceThroughAFailoverWithoutKryo(String wrapper) throws Exception {
    EmulatedStream stream = kinesis.get().createStream("orders", 2);
    KinesisEfoSource<Either<BadRecord, Integer>> source =
        KinesisEfoSource.<Either<BadRecord, Integer>>builder()
            .setSourceConfig(Configuration.fromMap(Sources.options(kinesis.get(), stream)))
            .setDeserializer(DeadLetters.around(wrapped(wrapper)))
            .build();
    WatermarkStrategy<Integer> byValue =
        WatermarkStrategy.<Integer>forMonotonousTimestamps().withTimestampAssigner((n, t) -> n);
    StreamExecutionEnvironment env =
        StreamExecutionEnvironment.getExecutionEnvironment(Ledger.configuration());

    SingleOutputStreamOperator<Integer> values =
        DeadLetters.split(env.fromSource(source, DeadLetters.watermarks(byValue), "orders"));
    DataStream<String> letters =
        values
            .getSideOutput(DeadLetters.TAG)
            .shuffle()
            .map(
                b ->
                    MixedPayloads.bad(b.sequenceNumber, b.subSequenceNumber, b.logEventId, b.data));
    Ledger ledger = new Ledger(values.map(n -> "good " + n).union(letters));

    ledger.checkExactlyOnce(env.executeAsync(), new MixedPayloads(stream, wrapper));
  }

  private static KinesisDeserializer<Integer> wrapped(String wrapper) {
    switch (wrapper) {
      case "GZIP":
        return GzipDeserializer.around(new Numbers());
      case "CLOUDWATCH_LOGS":
        return CloudWatchLogsDeserializer.around(new Numbers());
      default:
        return new Numbers();
    }
  }

  private static final class Numbers implements KinesisDeserializer<Integer> {
    @Override
    public void deserialize(KinesisRecord record, Collector<Integer> out) {
      String text = new String(record.data(), UTF_8);
      out.collect(Integer.valueOf(text.replaceFirst("\\{\"n\":(\\d+),.*}", "$1")));
    }
  }
}
