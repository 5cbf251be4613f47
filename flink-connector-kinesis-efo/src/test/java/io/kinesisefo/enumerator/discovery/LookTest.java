package io.kinesisefo.enumerator.discovery;

import static org.assertj.core.api.Assertions.assertThat;

import io.kinesisefo.config.SourceConfig;
import io.kinesisefo.enumerator.discovery.Look.Verdict;
import io.kinesisefo.enumerator.graph.CheckpointTracker;
import io.kinesisefo.enumerator.graph.Frontier;
import io.kinesisefo.enumerator.graph.StreamStart;
import io.kinesisefo.enumerator.graph.StreamState;
import io.kinesisefo.kinesis.FailureKind;
import io.kinesisefo.kinesis.Kinesis.Reply;
import io.kinesisefo.kinesis.Kinesis.StreamSummary;
import io.kinesisefo.kinesis.KinesisFailure;
import io.kinesisefo.loop.Loop;
import io.kinesisefo.loop.SparingLog;
import io.kinesisefo.loss.DataLoss;
import io.kinesisefo.simulation.Timeline;
import io.kinesisefo.split.Retention;
import io.kinesisefo.split.Shard;
import java.util.List;
import java.util.Map;
import org.apache.flink.metrics.SimpleCounter;
import org.junit.jupiter.api.Test;

class LookTest {
  private static final String ARN = "arn:aws:kinesis:us-east-1:123456789012:stream/orders";
  private static final long NOW = 1_700_000_000_000L;
  private static final Shard PARENT = new Shard("shardId-0", List.of(), 0, 1);
  private static final Shard LEFT = new Shard("shardId-1", List.of("shardId-0"), 0, 0.5);
  private static final Shard RIGHT = new Shard("shardId-2", List.of("shardId-0"), 0.5, 0.5);

  @Test
  void aStreamIsGoneOnlyIfNeitherCallFindsIt() {
    TrackedStream stream = stream("TRIM_HORIZON");
    KinesisFailure notFound = failure("ResourceNotFoundException");

    assertThat(failed(notFound).judge(stream)).isEqualTo(Verdict.CONTRADICTORY);
    assertThat(failed(failure("NoShards"), notFound).judge(stream))
        .isEqualTo(Verdict.CONTRADICTORY);
    assertThat(failed(notFound, notFound).judge(stream)).isEqualTo(Verdict.GONE);
  }

  @Test
  void aFirstListingMustHaveEveryParentAndTheWholeHashRange() {
    TrackedStream stream = stream("TRIM_HORIZON");

    assertThat(listed(PARENT, LEFT, RIGHT).judge(stream)).isEqualTo(Verdict.IN_ORDER);
    assertThat(listed(LEFT, RIGHT).judge(stream)).isEqualTo(Verdict.INCOMPLETE);
    assertThat(listed(PARENT, RIGHT).judge(stream)).isEqualTo(Verdict.INCOMPLETE);
    assertThat(listed(PARENT, LEFT).judge(stream)).isEqualTo(Verdict.INCOMPLETE);
  }

  @Test
  void anAttemptFillsTheGapOfAnother() {
    Look look = listed(PARENT, RIGHT);

    look.listing.add(reply(List.of(LEFT, RIGHT)), NOW);

    assertThat(look.judge(stream("TRIM_HORIZON"))).isEqualTo(Verdict.IN_ORDER);
  }

  @Test
  void skippingAShardThatClosedBeforeTheStartNeedsConfirming() {
    Look look = listed(PARENT, LEFT, RIGHT);

    look.listing.addFromStart(List.of(LEFT, RIGHT));
    assertThat(look.judge(stream("LATEST"))).isEqualTo(Verdict.INCOMPLETE);

    look.listing.addFromStart(List.of(PARENT, LEFT, RIGHT));
    assertThat(look.judge(stream("LATEST"))).isEqualTo(Verdict.IN_ORDER);
  }

  @Test
  void aLaterListingMayBeStaleButMayNotLackAnEarlierShard() {
    TrackedStream stream = stream("TRIM_HORIZON");
    stream.listed(listed(PARENT, LEFT, RIGHT).listing);

    assertThat(listed(PARENT).judge(stream)).isEqualTo(Verdict.IN_ORDER);
    assertThat(listed(LEFT, RIGHT).judge(stream)).isEqualTo(Verdict.INCOMPLETE);
  }

  @Test
  void anotherCreationTimeOutweighsWhateverIsListed() {
    TrackedStream stream = stream("TRIM_HORIZON");
    Look look = listed(PARENT);
    stream.listed(look.listing);

    look.description = createdAt(NOW + 60_000);
    assertThat(look.judge(stream)).as("after the first listing").isEqualTo(Verdict.RECREATED);

    look.description = createdAt(NOW - 60_000);
    assertThat(look.judge(stream)).isEqualTo(Verdict.IN_ORDER);

    stream.described(createdAt(NOW - 120_000));
    assertThat(look.judge(stream)).as("not the known time").isEqualTo(Verdict.RECREATED);
  }

  @Test
  void aGapAmongShardsBornBetweenTheAttemptsIsLeftToTheNextListing() {
    Listing listing = listed(PARENT).listing;
    Shard merged = new Shard("shardId-3", List.of("shardId-1", "shardId-2"), 0, 1);

    listing.add(reply(List.of(PARENT, LEFT, merged)), NOW);

    assertThat(listing.confirmed().values()).containsExactly(PARENT, LEFT);
  }

  private static TrackedStream stream(String start) {
    SparingLog log = new SparingLog(new Loop(new Timeline(0).clock()), Map.of(), line -> {});
    return new TrackedStream(
        StreamState.added(ARN, 0, StreamStart.unlisted(NOW, false)),
        SourceConfig.parse(
            Map.of(
                "stream.arn", ARN, "source.reader.type", "POLLING", "source.init.position", start)),
        new DataLoss(true, new SimpleCounter(), log),
        new Frontier(),
        new CheckpointTracker());
  }

  private static Look listed(Shard... shards) {
    Look look = new Look(new Listing());
    look.listing.add(reply(List.of(shards)), NOW);
    return look;
  }

  private static Look failed(KinesisFailure... failures) {
    Look look = new Look(new Listing());
    look.failures.addAll(List.of(failures));
    return look;
  }

  private static KinesisFailure failure(String type) {
    return KinesisFailure.named("Call", ARN, type, null, FailureKind.BAD_REPLY);
  }

  private static Reply<StreamSummary> createdAt(long millis) {
    return reply(new StreamSummary(millis, Retention.SHORTEST_MILLIS, true));
  }

  private static <T> Reply<T> reply(T value) {
    return new Reply<>(value, null, NOW);
  }
}
