package io.kinesisefo.deserializer;

import static io.kinesisefo.deserializer.WrappersTest.record;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.ConnectException;
import java.net.SocketTimeoutException;
import java.net.http.HttpTimeoutException;
import java.util.ArrayList;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericRecord;
import org.apache.flink.api.common.functions.util.ListCollector;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.formats.avro.AvroDeserializationSchema;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.SimpleCounter;
import org.apache.flink.metrics.testutils.MetricListener;
import org.apache.flink.types.Either;
import org.apache.flink.util.Collector;
import org.apache.flink.util.SimpleUserCodeClassLoader;
import org.apache.flink.util.UserCodeClassLoader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a deserializer's failure does to its record, and to those that follow. */
class FailuresTest {
  private static final Schema ORDER =
      SchemaBuilder.record("Order").fields().requiredString("name").requiredInt("n").endRecord();

  private final MetricListener metrics = new MetricListener();

  /** The payloads are JSON, one that is cut short, and two with a field more. */
  @ParameterizedTest
  @ValueSource(strings = {"{\"name\":\"a\",\"n\":1}", "\6a", "\2a\2\0", "\2a\2\2b"})
  void aBadAvroRecordHarmsNoLaterOne(String bad) throws Exception {
    KinesisDeserializer<Either<BadRecord, GenericRecord>> avro =
        opened(DeadLetters.around(AvroDeserializationSchema.forGeneric(ORDER)));

    assertThat(read(avro, "\2a\2", bad, "\2a\4", bad, bad, "\2a\6"))
        .map(each -> each.isRight() ? each.right().get("n") : "bad")
        .containsExactly(1, "bad", 2, "bad", "bad", 3);
  }

  @Test
  void aDeserializerThatThrewIsReplacedAndKeepsItsMetrics() throws Exception {
    KinesisDeserializer<Either<BadRecord, String>> fragile =
        opened(DeadLetters.around(LineSplitter.around(new Fragile())));

    assertThat(read(fragile, "a\nbad\nb", "c"))
        .map(each -> each.isRight() ? each.right() : "letter")
        .containsExactly("a", "letter", "b", "c");
    assertThat(metrics.getCounter("own", "seen").orElseThrow().getCount()).isEqualTo(4);
    assertThat(metrics.<String>getGauge("last").orElseThrow().getValue()).isEqualTo("c");
  }

  static List<Throwable> faultsOfOthers() {
    return List.of(
        new TransientFailureException("The registry is down"),
        new SocketTimeoutException(),
        new ConnectException(),
        new HttpTimeoutException("slow"),
        new OutOfMemoryError());
  }

  @ParameterizedTest
  @MethodSource("faultsOfOthers")
  void aFaultThatIsNotTheRecordsEndsTheJobAndNamesIt(Throwable fault) {
    KinesisDeserializer<String> failing =
        (record, out) -> {
          throw new IOException("Failed to deserialize", fault);
        };

    assertThatThrownBy(() -> read(DeadLetters.around(LineSplitter.around(failing)), "a\nb"))
        .hasMessageContaining("document 1 of record 7 in shard of stream")
        .hasRootCause(fault);
  }

  private <T> KinesisDeserializer<T> opened(KinesisDeserializer<T> deserializer) throws Exception {
    deserializer.open(
        new DeserializationSchema.InitializationContext() {
          @Override
          public MetricGroup getMetricGroup() {
            return metrics.getMetricGroup();
          }

          @Override
          public UserCodeClassLoader getUserCodeClassLoader() {
            return SimpleUserCodeClassLoader.create(FailuresTest.class.getClassLoader());
          }
        });
    return deserializer;
  }

  private static <T> List<T> read(KinesisDeserializer<T> deserializer, String... payloads)
      throws IOException {
    List<T> values = new ArrayList<>();
    for (String payload : payloads) {
      deserializer.deserialize(record(payload.getBytes(UTF_8)), new ListCollector<>(values));
    }
    return values;
  }

  /** Once it has seen a bad payload, it throws for all. */
  private static final class Fragile implements KinesisDeserializer<String> {
    private transient Counter seen = new SimpleCounter();
    private String last = "";

    @Override
    public void open(DeserializationSchema.InitializationContext context) {
      seen = context.getMetricGroup().addGroup("own").counter("seen");
      context.getMetricGroup().gauge("last", () -> last);
    }

    @Override
    public void deserialize(KinesisRecord record, Collector<String> out) throws IOException {
      seen.inc();
      last = last.equals("bad") ? last : new String(record.data(), UTF_8);
      if (last.equals("bad")) {
        throw new IOException("Damaged");
      }
      out.collect(last);
    }
  }
}
