package io.kinesisefo.cli.tail;

import io.kinesisefo.KinesisEfoSource;
import io.kinesisefo.cli.flink.SourceRunner;
import io.kinesisefo.event.SplitFinishedEvent;
import io.kinesisefo.split.ShardSplit;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Runs the source on a thread of its own, and hands its lines to the thread that prints. A write to
 * a full pipe cannot be interrupted, and must not keep the source from deregistering its consumer.
 */
final class TailJob implements AutoCloseable {
  /** Follows the last line. No line is empty, as each has its newline. */
  private static final byte[] END = {};

  private final BlockingQueue<byte[]> lines = new ArrayBlockingQueue<>(64);
  private final CompletableFuture<@Nullable Void> ended = new CompletableFuture<>();
  private final SourceRunner<byte[], ShardSplit> runner;
  private volatile boolean closed;

  /** Starts reading one shard, or all if its id is empty. */
  TailJob(KinesisEfoSource<byte[]> source, String shardId) {
    runner = new SourceRunner<>(source, this::enqueue);
    // Any other shard reaches its stop at once, so no call is made for it.
    runner.passOver(
        split ->
            shardId.isEmpty() || split.shard().id().equals(shardId)
                ? null
                : new SplitFinishedEvent(split));
    Thread thread = new Thread(this::read, "tail-source");
    thread.setDaemon(true);
    thread.start();
  }

  boolean hasLineReady() {
    byte[] next = lines.peek();
    return next != null && next.length > 0;
  }

  /** Waits for a line. Null at the end. The source's failure comes after the lines before it. */
  byte @Nullable [] next() throws InterruptedException {
    byte[] line = lines.take();
    if (line.length > 0) {
      return line;
    }
    ended.join();
    return null;
  }

  /** Also called by the shutdown hook. It returns when the source has cleaned up. */
  @Override
  public void close() {
    closed = true;
    runner.stop();
    lines.clear(); // The source may be waiting for room.
    ended.exceptionally(failure -> null).join();
  }

  private void read() {
    try {
      runner.run();
      ended.complete(null);
    } catch (Exception | Error e) {
      ended.completeExceptionally(e);
    }
    enqueue(END);
  }

  private void enqueue(byte[] line) {
    try {
      if (!closed) {
        lines.put(line);
      }
    } catch (InterruptedException e) {
      throw new IllegalStateException("The source's thread was interrupted.", e);
    }
  }
}
