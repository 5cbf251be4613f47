package io.kinesisefo.failures;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kinesisefo.emulator.EmulatedStream;
import io.kinesisefo.emulator.KinesisEmulator;
import io.kinesisefo.emulator.Settings;
import io.kinesisefo.testing.LocalSource;
import io.kinesisefo.testing.Sources;
import org.junit.jupiter.api.Test;

class RequestIdTest {
  @Test
  void anErrorInsideASubscriptionHasItsRequestId() throws Exception {
    try (KinesisEmulator emulator = KinesisEmulator.start(Settings.aws().shortWaits())) {
      EmulatedStream stream = emulator.createStream("orders", 1);
      emulator.faults().failInStream("KMSAccessDeniedException");

      try (LocalSource job =
          new LocalSource(Sources.of(emulator, stream, "source.access-denied.timeout=0s"))) {
        assertThatThrownBy(() -> job.runUntilEmitted(1))
            .hasStackTraceContaining("KMSAccessDeniedException")
            .hasStackTraceContaining("(request id ");
      }
    }
  }
}
