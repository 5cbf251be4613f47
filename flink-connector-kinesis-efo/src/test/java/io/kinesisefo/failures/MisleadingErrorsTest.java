package io.kinesisefo.failures;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.kinesisefo.emulator.EmulatedStream;
import io.kinesisefo.emulator.KinesisEmulator;
import io.kinesisefo.emulator.KinesisEmulatorExtension;
import io.kinesisefo.emulator.Rule;
import io.kinesisefo.emulator.Settings;
import io.kinesisefo.testing.Job;
import io.kinesisefo.testing.LocalSource;
import io.kinesisefo.testing.Sources;
import io.kinesisefo.testing.Traffic;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Answers from Kinesis that do not mean what they seem to. */
class MisleadingErrorsTest {
  @RegisterExtension
  final KinesisEmulatorExtension kinesis =
      new KinesisEmulatorExtension(Settings.aws().shortWaits());

  @Test
  void aRaisedRetentionCostsOneCheckAndNoAlarm(KinesisEmulator emulator) throws Exception {
    EmulatedStream stream = emulator.createStream("orders", 1);
    Traffic traffic = new Traffic().write(stream, 1);
    LocalSource.Snapshot snapshot;
    try (LocalSource source =
        new LocalSource(Sources.of(emulator, stream, "source.shard.discovery.interval=100ms"))) {
      // The second listing comes after the stream has been described.
      source.runUntil(() -> emulator.calls("ListShards").size() > 1);
      snapshot = source.runUntilEmitted(1).snapshot();
    }
    stream.retention(Duration.ofDays(7));
    traffic.write(stream, 20);
    emulator.shiftClock(Duration.ofDays(3));
    emulator.settings().maxEventRecords(1);

    try (LocalSource source = new LocalSource(Sources.of(emulator, stream), snapshot)) {
      assertThat(source.runUntilEmitted(20).emitted()).isEqualTo(traffic.written().subList(1, 21));
    }
    assertThat(emulator.calls("GetShardIterator")).hasSize(1);
  }

  @Test
  void aRecordFromBeforeTheStartDoesNotProveAnUnreadShardWhole(KinesisEmulator emulator)
      throws Exception {
    EmulatedStream stream = emulator.createStream("orders", 1);
    Traffic traffic = new Traffic().write(stream, 1);
    emulator.shiftClock(Duration.ofHours(2));
    traffic.write(stream, 1);
    emulator.shiftClock(Duration.ofMinutes(1));
    emulator.faults().refuse("SubscribeToShard", "InternalFailureException");
    LocalSource.Snapshot snapshot;
    try (LocalSource source = new LocalSource(Sources.of(emulator, stream))) {
      snapshot = source.runUntil(() -> !source.snapshot().splits.isEmpty()).snapshot();
    }
    emulator.faults().clear();
    // Only the first record goes.
    emulator.settings().trimDelay(Duration.ofHours(2));
    emulator.shiftClock(Duration.ofHours(25));

    try (LocalSource source = new LocalSource(Sources.of(emulator, stream), snapshot)) {
      assertThatThrownBy(() -> source.runUntilEmitted(1)).hasMessageContaining("Data loss");
    }
  }

  @Test
  void aRejectedPollSaysNothingAgainstThePosition(KinesisEmulator emulator) throws Exception {
    EmulatedStream stream = emulator.createStream("orders", 1);
    Traffic traffic = new Traffic().write(stream, 2);
    try (LocalSource source =
        new LocalSource(Sources.of(emulator, stream, "source.reader.type=POLLING"))) {
      source.runUntilEmitted(2);
      Rule rejection =
          emulator
              .faults()
              .atomically(f -> f.refuse("GetRecords", "InvalidArgumentException").times(2));
      source.runUntil(() -> rejection.hits() == 2);
      traffic.write(stream, 2);
      assertThat(source.runUntilEmitted(4).emitted()).isEqualTo(traffic.written());
    }
  }

  @Test
  void aRegistrationWhoseAnswerWasLostIsStillUndone(KinesisEmulator emulator) throws Exception {
    EmulatedStream stream = emulator.createStream("orders", 1);
    new Traffic().write(stream, 1);
    Rule lost = emulator.faults().refuse("RegisterStreamConsumer", "InternalFailureException");
    try (LocalSource source =
        new LocalSource(Sources.of(emulator, stream, "source.efo.lifecycle=JOB_MANAGED"))) {
      source.runUntil(() -> lost.hits() > 0);
      stream.registerConsumer(Sources.CONSUMER);
      lost.cancel();
      source.runUntilEmitted(1);
    }
    await().atMost(Job.PATIENCE).untilAsserted(() -> assertThat(stream.consumerNames()).isEmpty());
  }
}
