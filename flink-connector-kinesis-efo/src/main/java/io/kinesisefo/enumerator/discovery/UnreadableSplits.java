package io.kinesisefo.enumerator.discovery;

import io.kinesisefo.enumerator.graph.ShardStatus;
import io.kinesisefo.enumerator.graph.TrackedShard;
import io.kinesisefo.split.ShardSplit;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.annotation.Internal;

/** One stream's splits that their readers cannot go on with, until a look has found out why. */
@Internal
public final class UnreadableSplits {
  private final List<ShardSplit> reported = new ArrayList<>();
  private final List<ShardSplit> inThisLook = new ArrayList<>();
  private final List<TrackedShard> readable = new ArrayList<>();
  private final TrackedStream stream;

  UnreadableSplits(TrackedStream stream) {
    this.stream = stream;
  }

  /** Hands over the shards that turned out to be in order, so that their readers can be told. */
  public List<TrackedShard> takeReadable() {
    List<TrackedShard> taken = List.copyOf(readable);
    readable.clear();
    return taken;
  }

  void add(ShardSplit split) {
    reported.add(split);
  }

  /** Only answers that Kinesis gives after a report can explain it. */
  void lookBegan() {
    inThisLook.addAll(reported);
    reported.clear();
  }

  /** The stream and its consumer exist, so each shard has either expired or is in order. */
  void lookSucceeded(long serviceMillis) {
    for (ShardSplit split : inThisLook) {
      TrackedShard shard = stream.graph.get(split.shard().id());
      if (shard == null || shard.status() != ShardStatus.ASSIGNED) {
        continue;
      }
      if (shard.isExpired()) {
        stream.dataLoss.shardExpired(
            stream.plan.describe(shard.id()), split.position(), stream.retention(), serviceMillis);
        stream.graph.splitFinished(split.at(split.position(), List.of()));
      } else {
        readable.add(shard);
      }
    }
    inThisLook.clear();
  }
}
