package io.kinesisefo.emulator;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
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
  void eachLargePollIsPaidForInFullAndNoMore() {
    AtomicLong millis = new AtomicLong();
    RateLimits limits = new RateLimits(Settings.aws(), () -> millis.get() * 1_000_000);

    for (int poll = 0; poll < 3; poll++) {
      assertThat(limits.tryRead("shard", 1000, 5000)).isTrue();
      millis.addAndGet(4999);
      assertThat(limits.tryRead("shard", 1000, 1)).isFalse();
      millis.addAndGet(2);
    }
  }
}
