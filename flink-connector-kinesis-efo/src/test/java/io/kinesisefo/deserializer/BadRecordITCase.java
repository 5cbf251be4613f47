package io.kinesisefo.deserializer;

import static io.kinesisefo.testing.Payloads.logs;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.kinesisefo.KinesisEfoSource;
import io.kinesisefo.deserializer.guard.DeadLetterDeserializer;
import io.kinesisefo.emulator.StoredRecord;
import io.kinesisefo.testing.Concurrent;
import io.kinesisefo.testing.FaultTest;
import io.kinesisefo.testing.Job;
import io.kinesisefo.testing.Sources;
import java.io.IOException;
import java.text.ParseException;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.util.Collector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.junit.platform.commons.util.ExceptionUtils;

/** source.on-bad-record covers the deserializer's exceptions, and no others. */
class BadRecordITCase extends FaultTest {
  private static final String SKIP = "source.on-bad-record=SKIP";

  @Test
  @Concurrent
  void failsByDefaultAndNamesTheRecord() throws Exception {
    String shard = createStream(1).get(0);
    StoredRecord bad = stream.put("key", "bad".getBytes(UTF_8));

    assertThat(run(job(new Picky(false))).awaitFailure())
        .contains(stream.arn(), shard, bad.sequenceNumber(), "source.on-bad-record", "No colon")
        .contains("--skip " + String.join(",", stream.arn(), shard, bad.sequenceNumber(), "0"));
  }

  @Test
  @Concurrent
  void skipsCountsAndMovesPastBadRecordsWithOneWarning() throws Exception {
    createStream(1);
    for (int i = 0; i < 50; i++) {
      traffic.write(stream, 3);
      stream.put("key", "bad".getBytes(UTF_8));
    }
    Job job = run(job(new Picky(false), SKIP).restarts(1));

    job.await(() -> metric(job, "numRecordsInErrors") == 50);
    checkpoint(job);
    job.crash();

    writeAndRead(job, 10);
    assertThat(originalWarnings()).singleElement().asString().contains("Skipped", "No colon");
  }

  /**
   * Scala and Kotlin throw such exceptions, and the message would not fit in one of Flink's RPCs.
   */
  @Test
  @Concurrent
  void skipsAnUndeclaredExceptionWithAHugeMessage() throws Exception {
    createStream(1);
    stream.put("key", "huge".getBytes(UTF_8));
    Job job = run(job(new Picky(false), SKIP));

    writeAndRead(job, 10);

    job.await(() -> warnings().size() == 2);
    assertThat(warnings()).allMatch(line -> line.contains("Skipped") && line.length() < 10_000);
  }

  @Test
  @Concurrent
  void countsEachDeadLetter() throws Exception {
    createStream(1);
    stream.put("key", logs("DATA_MESSAGE", "bad", "key:0", "bad"));
    stream.put("key", "no gzip".getBytes(UTF_8));

    Job job = run(job(new Marking(CloudWatchLogsDeserializer.around(new Picky(false)))));

    job.await(() -> job.read().size() == 4);
    assertThat(job.read()).containsExactly("letter", "key:0", "letter", "letter");
    assertThat(metric(job, "numRecordsInErrors")).isEqualTo(3);
  }

  @ParameterizedTest
  @Concurrent
  @ValueSource(booleans = {false, true})
  void neverSwallowsADownstreamException(boolean deserializerSwallows) throws Exception {
    createStream(1);
    traffic.write(stream, 1);

    Job job =
        run(
            job(new Picky(deserializerSwallows), SKIP)
                .through(values -> values.map(BadRecordITCase::explode)));

    assertThat(job.awaitFailure()).contains("Downstream broke").doesNotContain("on-bad-record");
    assertThat(warnings()).isEmpty();
  }

  private static String explode(String value) {
    throw new IllegalStateException("Downstream broke");
  }

  private Job job(KinesisDeserializer<String> deserializer, String... options) {
    return new Job(
        KinesisEfoSource.<String>builder()
            .setSourceConfig(Configuration.fromMap(Sources.options(emulator, stream, options)))
            .setDeserializer(deserializer)
            .build());
  }

  private static final class Marking extends DeadLetterDeserializer<String, String> {
    Marking(KinesisDeserializer<String> inner) {
      super(inner);
    }

    @Override
    protected String good(String value) {
      return value;
    }

    @Override
    protected String bad(KinesisRecord record, String error, int valuesEmitted) {
      return "letter";
    }
  }

  private static final class Picky implements KinesisDeserializer<String> {
    private final boolean swallows;

    Picky(boolean swallows) {
      this.swallows = swallows;
    }

    @Override
    public void deserialize(KinesisRecord record, Collector<String> out) throws IOException {
      String value = new String(record.data(), UTF_8);
      if (value.equals("huge")) {
        ExceptionUtils.throwAsUncheckedException(new ParseException("x".repeat(20 << 20), 0));
      }
      if (!value.contains(":")) {
        throw new IOException("No colon");
      }
      try {
        out.collect(value);
      } catch (RuntimeException e) {
        if (!swallows) {
          throw e;
        }
      }
    }
  }
}
