package io.kinesisefo.reader;

import io.kinesisefo.event.ReaderUpdateEvent;
import io.kinesisefo.event.SplitHandedOverEvent;
import io.kinesisefo.reader.watermark.Watermarks;
import io.kinesisefo.split.ShardSplit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.flink.api.connector.source.SourceEvent;

/**
 * The reader's side of moving shards to other subtasks. A split that is asked for is read on until
 * the next snapshot, and stops exactly there. It then stays in the state, marked, until the
 * enumerator takes it back. Its receiver holds the watermark for it. Task thread only.
 */
final class HandOvers {
  /** By split id: the number of the move. */
  private final Map<String, Long> requested = new LinkedHashMap<>();

  /** After a rescale, this can hold outdated copies of a split that is also live here. */
  private final List<ShardSplit> handedOver = new ArrayList<>();

  private final List<SplitHandedOverEvent> untold = new ArrayList<>();
  private final Map<String, ShardReader> shards;
  private final Watermarks<?> watermarks;
  private final Consumer<SourceEvent> enumerator;

  /** {@code shards} are the reader's live ones, by split id. */
  HandOvers(
      Map<String, ShardReader> shards, Watermarks<?> watermarks, Consumer<SourceEvent> enumerator) {
    this.shards = shards;
    this.watermarks = watermarks;
    this.enumerator = enumerator;
  }

  /** Flink makes an output for such a split too, which has to be released. */
  void restore(ShardSplit split) {
    handedOver.add(split);
    watermarks.open(split.splitId());
  }

  void update(ReaderUpdateEvent update) {
    handedOver.removeIf(
        split ->
            update.takenBack.contains(split.splitId())
                || update.released.contains(split.splitId()));
    update.takenBack.stream().filter(id -> !shards.containsKey(id)).forEach(watermarks::release);
    update.movedIn.forEach(watermarks::resume);
    requested.putAll(update.handOver);
    if (update.handsOverAtOnce) {
      stopRequested(0);
      tell();
    }
  }

  /** Closes and removes the shards that were asked for, unless they have ended meanwhile. */
  void stopRequested(long checkpointId) {
    requested.forEach(
        (splitId, move) -> {
          ShardReader shard = shards.get(splitId);
          if (shard != null && !shard.isClosed()) {
            shards.remove(splitId);
            shard.close();
            long watermark = watermarks.handOver(splitId);
            ShardSplit split = shard.snapshot().handOver(move);
            handedOver.add(split);
            untold.add(new SplitHandedOverEvent(split, checkpointId, watermark));
          }
        });
    requested.clear();
  }

  /** It waits for a tick. A job that is stopping has none, so its tasks get no answer. */
  void tell() {
    untold.forEach(enumerator);
    untold.clear();
  }

  List<ShardSplit> splits() {
    return handedOver;
  }
}
