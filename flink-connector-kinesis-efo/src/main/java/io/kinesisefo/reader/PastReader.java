package io.kinesisefo.reader;

import io.kinesisefo.split.ShardSplit;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.util.FlinkRuntimeException;
import org.jspecify.annotations.Nullable;

/**
 * The reader of a part of a HybridSource that is over. After a failover Flink takes a subtask
 * through such parts again, although their enumerators are gone.
 */
@Internal
public final class PastReader<T> implements SourceReader<T, ShardSplit> {
  @Override
  public void start() {}

  @Override
  public InputStatus pollNext(ReaderOutput<T> output) {
    return InputStatus.END_OF_INPUT;
  }

  /** The HybridSource polls each new part once, and completes this when it switches. */
  @Override
  public CompletableFuture<@Nullable Void> isAvailable() {
    return new CompletableFuture<>();
  }

  /** With checkpoints this never happens, as the part waits for one before it ends. */
  @Override
  public void addSplits(List<ShardSplit> splits) {
    if (!splits.isEmpty()) {
      throw new FlinkRuntimeException(
          "A task has failed after the HybridSource had left its Kinesis part, which cannot be "
              + "read again by one task. Enable checkpoints, or start the job anew.");
    }
  }

  @Override
  public List<ShardSplit> snapshotState(long checkpointId) {
    return List.of();
  }

  @Override
  public void notifyNoMoreSplits() {}

  @Override
  public void close() {}
}
