package io.kinesisefo.loss;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kinesisefo.KinesisEfoSource;
import io.kinesisefo.emulator.Rule;
import io.kinesisefo.testing.Concurrent;
import io.kinesisefo.testing.LocalFaultTest;
import io.kinesisefo.testing.LocalSource;
import io.kinesisefo.testing.Sources;
import java.time.Duration;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.flink.configuration.Configuration;
import org.junit.jupiter.api.Test;

/** Streams that are not what a job takes them for, which only a description shows. */
class ChangedStreamTest extends LocalFaultTest {

  @Test
  @Concurrent
  void theLogSaysOnceThatAStreamHasNoKeyOrder() throws Exception {
    stream.autoDistribution(true);

    try (LocalSource source = start("source.shard.discovery.interval=100ms")) {
      source.runUntil(() -> calls("DescribeStreamSummary") >= 3);
      assertThat(writeAndRead(source, 10)).isEqualTo(traffic.written());
    }

    assertThat(warnings()).singleElement().asString().contains("has no key order", "AUTO");
  }

  @Test
  @Concurrent
  void aSourceThatNeedsKeyOrderFailsBeforeItsFirstRecord() throws Exception {
    KinesisEfoSource<String> ordered =
        KinesisEfoSource.<String>builder()
            .setSourceConfig(Configuration.fromMap(Sources.options(emulator, stream)))
            .setDeserializationSchema(new SimpleStringSchema())
            .requireKeyOrder()
            .build();
    try (LocalSource source = new LocalSource(ordered)) {
      assertThat(writeAndRead(source, 1)).isEqualTo(traffic.written());
    }
    stream.autoDistribution(true);
    faults.delay("DescribeStreamSummary", Duration.ofSeconds(1));

    try (LocalSource source = new LocalSource(ordered)) {
      assertThatThrownBy(() -> source.runUntilEmitted(1))
          .hasMessageContainingAll(stream.arn() + " has no key order", "changelog");
    }
  }

  @Test
  @Concurrent
  void aBoundedPollDoesNotEndOnAStreamThatWasCreatedAgain() throws Exception {
    traffic.write(stream, 10);
    Rule late = faults.refuse("GetShardIterator", "InternalFailureException");

    try (LocalSource source = start(POLLING, "source.stop.position=LATEST")) {
      source.runUntil(() -> late.hits() > 1 && calls("DescribeStreamSummary") > 0);
      recreate();
      late.cancel();

      assertThatThrownBy(source::runToEnd).hasMessageContaining("deleted and created again");
    }
  }

  @Test
  @Concurrent
  void aPollWhoseIteratorIsRefusedDoesNotReadOnInAStreamThatWasCreatedAgain() throws Exception {
    try (LocalSource source = start(POLLING)) {
      source.runUntil(() -> calls("GetRecords") > 2 && calls("DescribeStreamSummary") > 0);
      refuse(1, "GetRecords", "ExpiredIteratorException");
      recreate();
      traffic.write(stream, 1);

      assertThatThrownBy(() -> source.runUntilEmitted(1))
          .hasMessageContaining("deleted and created again");
    }
  }

  private void recreate() {
    emulator.deleteStream(stream.arn());
    emulator.shiftClock(Duration.ofMinutes(1));
    stream = emulator.createStream(stream.name(), 1);
  }
}
