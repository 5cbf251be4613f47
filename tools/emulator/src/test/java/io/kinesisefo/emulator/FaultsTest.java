package io.kinesisefo.emulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.kinesis.model.GetRecordsResponse;

class FaultsTest extends EmulatorFixture {
  @Test
  void refusesOnlyWithinARulesLimits() {
    Rule rule =
        emulator
            .faults()
            .atomically(
                f ->
                    f.refuse("GetShardIterator", "InternalFailureException")
                        .forShard(SHARD)
                        .forStream(stream.name())
                        .times(1));
    Rule elsewhere =
        emulator
            .faults()
            .refuse("GetShardIterator", "AccessDeniedException")
            .forStream(stream.arn() + "2");
    Rule over =
        emulator.faults().refuse("GetShardIterator", "AccessDeniedException").during(Duration.ZERO);

    iterator(OTHER_SHARD, HORIZON).join();
    assertThat(assertFails(iterator(SHARD, HORIZON), "InternalFailureException").statusCode())
        .isEqualTo(500);
    iterator(SHARD, HORIZON).join();

    assertThat(List.of(rule, elsewhere, over)).extracting(Rule::hits).containsExactly(1, 0, 0);
    assertThatThrownBy(() -> emulator.faults().hang("ListShard"))
        .hasMessageContaining("Unknown operation");
  }

  @Test
  void hangsAndDelaysCalls() {
    Rule hang = emulator.faults().hang("ListStreams");
    var hung = client.listStreams();
    until(() -> emulator.calls("ListStreams").size() == 1);
    hang.cancel();
    emulator.faults().delay("ListStreams", Duration.ofMillis(100));
    emulator.settings().callLatency(Duration.ofMillis(100));

    client.listStreams().join();

    assertThat(System.nanoTime() - emulator.calls("ListStreams").get(1).nanoTime())
        .isGreaterThan(200_000_000);
    assertThat(hung).isNotDone();
  }

  @Test
  void emptyRepliesKeepThePosition() {
    put();
    emulator.faults().emptyReplies();
    GetRecordsResponse empty = get(iterator(SHARD, HORIZON).join()).join();
    emulator.faults().clear();

    assertThat(empty.records()).isEmpty();
    assertThat(empty.millisBehindLatest()).isPositive();
    assertThat(get(empty.nextShardIterator()).join().records()).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({
    "BAD_CHECKSUM,true",
    "CUT_FRAME,false",
    "RESET,false",
    "GOAWAY,true",
    "DROP_CONNECTION,true",
    "END_WITHOUT_CHILDREN,false",
    "COMPLETE,false"
  })
  void aBreakageEndsASubscriptionWithoutItsRecords(Breakage breakage, boolean fails) {
    emulator.settings().heartbeat(NEVER);
    Tap tap = subscribe().awaitEvents(1);
    emulator.faults().breakEvents(breakage).times(1);
    String number = put();

    until(tap.done::isDone);

    assertThat(tap.done.isCompletedExceptionally()).as("%s", tap.done).isEqualTo(fails);
    assertThat(tap.records()).isEmpty();
    assertThat(tap.events).hasSize(breakage == Breakage.END_WITHOUT_CHILDREN ? 2 : 1);
    assertThat(emulator.openSubscriptions()).isZero();
    client = connect(emulator, Region.US_EAST_1, http());
    assertThat(subscribe().awaitEvents(1).numbers()).containsExactly(number);
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "SILENCE")
  void aBreakageCanHitTheFirstEvent(Breakage breakage) {
    put();
    Rule rule = emulator.faults().breakEvents(breakage);
    Tap tap = subscribe();
    until(tap.done::isDone);
    assertThat(tap.records()).isEmpty();
    assertThat(rule.hits()).isOne();
  }

  @Test
  void aSilentSubscriptionNeitherSendsNorExpires() {
    emulator.faults().breakEvents(Breakage.SILENCE).forShard(SHARD);
    Tap silent = subscribe();
    until(() -> silent.responded);
    put();
    Tap other = subscribe(OTHER_SHARD, HORIZON).awaitEvents(2);

    emulator.faults().expireSubscriptions();

    other.done.join();
    assertThat(silent.events).isEmpty();
    assertThat(silent.done).isNotDone();
    assertThat(emulator.openSubscriptions()).isOne();
  }

  @Test
  void failsInStream() {
    Tap tap = subscribe().awaitEvents(1);
    emulator.faults().failInStream("KMSThrottlingException");
    assertFails(tap.done, "KMSThrottlingException");
  }

  @Test
  void expiresIteratorsOnDemandAndByAge() {
    String old = iterator(SHARD, HORIZON).join();
    emulator.faults().expireIterators();
    assertFails(get(old), "ExpiredIteratorException");
    String next = get(iterator(SHARD, HORIZON).join()).join().nextShardIterator();
    emulator.settings().iteratorLifetime(Duration.ofNanos(1));
    assertFails(get(next), "ExpiredIteratorException");
  }
}
