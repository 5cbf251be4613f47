package io.kinesisefo.emulator;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

/** A shard's two quotas for reading. */
class QuotasTest extends EmulatorFixture {
  @Test
  void subscribingAgainBringsNoNewThroughputAndPollsHaveTheirOwn() {
    emulator.settings().subscriptionBytesPerSecond(1).heartbeat(Duration.ofMillis(10));
    stream.putToShard(SHARD, "key", new byte[1000]);
    subscribe().awaitEvents(1);

    Tap again = subscribe();
    until(() -> emulator.calls("SubscribeToShard").size() == 2);
    subscribe(OTHER_SHARD, HORIZON).awaitEvents(5);

    assertThat(again.records()).isEmpty();
    assertThat(poll(HORIZON)).hasSize(1);
  }

  @Test
  void aLargePollIsPaidForInFullBeforeTheNext() {
    RateLimits limits = new RateLimits(Settings.aws());
    long start = System.nanoTime();
    assertThat(limits.tryRead("shard", 1000, 1100)).isTrue();

    until(() -> limits.tryRead("shard", 1000, 1));

    assertThat(Duration.ofNanos(System.nanoTime() - start))
        .isGreaterThanOrEqualTo(Duration.ofMillis(1100));
  }
}
