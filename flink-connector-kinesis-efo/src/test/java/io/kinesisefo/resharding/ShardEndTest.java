package io.kinesisefo.resharding;

import static org.assertj.core.api.Assertions.assertThat;

import io.kinesisefo.emulator.Breakage;
import io.kinesisefo.emulator.Rule;
import io.kinesisefo.testing.Concurrent;
import io.kinesisefo.testing.LocalFaultTest;
import io.kinesisefo.testing.LocalSource;
import io.kinesisefo.testing.Traffic;
import org.junit.jupiter.api.Test;

/** A listing can name a shard's children, but never shows that the shard was read to its end. */
class ShardEndTest extends LocalFaultTest {
  @Test
  @Concurrent
  void aClosedShardWhoseSubscriptionsEndWithoutChildrenIsReadToItsEnd() throws Exception {
    try (LocalSource source = start()) {
      writeAndRead(source, 200);
      faults.atomically(f -> f.breakEvents(Breakage.END_WITHOUT_CHILDREN).forShard(shard));
      traffic.write(stream, 200);
      stream.split(shard);
      traffic.write(stream, 200);

      assertThat(Traffic.byKey(source.runUntilEmitted(600).emitted()))
          .isEqualTo(Traffic.byKey(traffic.written()));
    }
  }

  @Test
  @Concurrent
  void anOpenShardWhoseSubscriptionsEndWithoutChildrenIsNotGivenUp() throws Exception {
    try (LocalSource source = start()) {
      writeAndRead(source, 10);
      Rule ends = faults.atomically(f -> f.breakEvents(Breakage.END_WITHOUT_CHILDREN).times(3));
      source.runUntil(() -> ends.hits() == 3);

      assertThat(writeAndRead(source, 10)).isEqualTo(traffic.written());
    }
    assertThat(calls("GetRecords")).isZero();
  }
}
