package io.kinesisefo.enumerator.discovery;

import io.kinesisefo.config.SourceConfig;
import io.kinesisefo.enumerator.graph.CheckpointTracker;
import io.kinesisefo.enumerator.graph.Frontier;
import io.kinesisefo.enumerator.graph.ShardGraph;
import io.kinesisefo.enumerator.graph.StreamDescription;
import io.kinesisefo.enumerator.graph.StreamStart;
import io.kinesisefo.enumerator.graph.StreamState;
import io.kinesisefo.enumerator.graph.Takeover;
import io.kinesisefo.kinesis.Kinesis.Reply;
import io.kinesisefo.kinesis.Kinesis.StreamSummary;
import io.kinesisefo.loss.DataLoss;
import io.kinesisefo.split.Position;
import io.kinesisefo.split.Retention;
import io.kinesisefo.split.Shard;
import io.kinesisefo.split.StreamInfo;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/** What the enumerator knows of one stream while it runs. Coordinator thread only. */
@Internal
public final class TrackedStream {
  /** The Date header is rounded down, and comes from another clock than the creation time. */
  private static final long CLOCK_SLACK_MILLIS = 2_000;

  public final String arn;
  public final long epoch;
  public final ShardGraph graph;

  final StartPositions plan;
  final DataLoss dataLoss;
  private final SourceConfig config;

  // These three are checkpointed, with the graph.
  private final Takeover takeover;
  private StreamStart start;
  private StreamDescription description;

  /** Null until this run has described the stream. The stored description may be outdated. */
  private @Nullable StreamSummary summary;

  private @Nullable String consumerArn;
  private @Nullable StreamInfo info;

  TrackedStream(
      StreamState state,
      SourceConfig config,
      DataLoss dataLoss,
      Frontier frontier,
      CheckpointTracker checkpoints) {
    this.config = config;
    this.dataLoss = dataLoss;
    plan = new StartPositions(config, state.arn(), state.start().appearedLater);
    arn = state.arn();
    epoch = state.epoch();
    takeover = state.takeover();
    start = state.start();
    description = state.description();
    graph = new ShardGraph(state, frontier, checkpoints, plan.followsReshards());
  }

  public boolean isListed() {
    return start.isListed();
  }

  /** What readers need to know, or null until that is known. Only a change makes a new object. */
  public @Nullable StreamInfo info(long stopMillis) {
    if (info == null
        && isListed()
        && (consumerArn != null || config.polling)
        && (summary != null || !config.needsKeyOrder)
        && stopMillis != SourceConfig.LATEST) {
      info = new StreamInfo(arn, epoch, consumerArn, retention(), stopMillis);
    }
    return info;
  }

  StreamState snapshot() {
    return new StreamState(arn, epoch, start, description, takeover, graph.snapshot());
  }

  StreamStart start() {
    return start;
  }

  /** Whether its shards have positions, from an earlier listing or from another source. */
  boolean hasPositions() {
    return isListed() || takeover.isPresent();
  }

  /** Where reading starts if this is the first listing: a time, or 0 for the oldest record. */
  long startMillis(Listing first) {
    // The listing tells how far the two clocks are apart. Its rounding errs on the early side.
    long ago = Math.max(0, first.answeredAt - start.addedAt);
    return plan.startMillis(first.serviceMillis - ago);
  }

  Set<String> closedBeforeStart(Listing first) {
    return startMillis(first) == 0 ? Set.of() : first.closedBeforeStart();
  }

  /** False for a stream that has been created again under the same name. */
  boolean isSameAs(StreamSummary other) {
    return description.createdMillis == Position.UNKNOWN
        ? other.createdMillis <= start.listedMillis + CLOCK_SLACK_MILLIS
        : other.createdMillis == description.createdMillis;
  }

  /** True until a description says otherwise. */
  boolean keepsKeyOrder() {
    return summary == null || summary.keepsKeyOrder;
  }

  Retention retention() {
    long period = summary == null ? Position.UNKNOWN : summary.retentionMillis;
    // A job is owed all of a stream that came after it, and all that another source had left.
    boolean isNew = !start.appearedLater && !takeover.isPresent() && plan.followsReshards();
    // A change of the period is no trimming at the horizon, and a restore has yet to rule one out.
    boolean samePeriod =
        description.trimmedBeforeMillis == Position.UNKNOWN
            && description.retentionMillis == period;
    long earliest = start.listedMillis - period - Retention.FIRST_MINUTES_MILLIS;
    return new Retention(
        period,
        summary == null ? 0 : summary.createdMillis,
        description.trimmedBeforeMillis,
        isNew && samePeriod ? start.listedMillis + Retention.FIRST_MINUTES_MILLIS : 0,
        plan.isUniform() && (start.startMillis == 0 || start.startMillis >= earliest));
  }

  /** Takes in a confirmed listing. The first gives the shards their start positions. */
  void listed(Listing listing) {
    NavigableMap<String, Shard> shards = listing.confirmed();
    if (hasPositions()) {
      graph.listed(shards, id -> dataLoss.shardMissed(arn, id));
      if (!isListed()) {
        start = start.listed(listing.serviceMillis, 0);
        graph.begin(List.of(), start);
      }
      return;
    }
    plan.namedShards().stream()
        .filter(id -> !shards.containsKey(id))
        .forEach(id -> dataLoss.namedShardMissing(plan.describe(id)));
    start = start.listed(listing.serviceMillis, startMillis(listing));
    graph.begin(plan.initialShards(start.startMillis, shards, closedBeforeStart(listing)), start);
    graph.listed(shards, id -> {}); // The readers find out if an expired parent is a loss.
  }

  void described(Reply<StreamSummary> reply) {
    if (summary == null || summary.retentionMillis != reply.value.retentionMillis) {
      info = null;
    }
    summary = reply.value;
    description = description.updatedBy(reply.value, reply.serviceMillis);
  }

  void setConsumer(String newConsumerArn) {
    info = newConsumerArn.equals(consumerArn) ? info : null;
    consumerArn = newConsumerArn;
  }
}
