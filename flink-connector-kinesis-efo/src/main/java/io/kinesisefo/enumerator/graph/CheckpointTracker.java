package io.kinesisefo.enumerator.graph;

import org.apache.flink.annotation.Internal;

/** Tells whether a completed checkpoint covers something that the enumerator noted earlier. */
@Internal
public final class CheckpointTracker {
  /** The mark of whatever came from restored state, which is covered from the start. */
  static final long RESTORED = -1;

  private long lastSnapshot;
  private long announced;
  private long completed;

  public void snapshotTaken(long id) {
    lastSnapshot = id;
  }

  /** A checkpoint that an earlier enumerator took covers nothing that this one has noted. */
  public void completed(long id) {
    announced = Math.max(announced, Math.min(id, lastSnapshot));
  }

  /**
   * A checkpoint may be the savepoint that stops the job, and Flink fails a job over an event to a
   * task that has just finished. So one counts only once a reader has shown that it still runs.
   *
   * @return whether another checkpoint counts now
   */
  public boolean readerRuns() {
    boolean isNews = announced > completed;
    completed = announced;
    return isNews;
  }

  /** Marks the present moment, for {@link #covers}. */
  public long mark() {
    return lastSnapshot;
  }

  /**
   * Whether this checkpoint or a later one has completed. Flink announces only a savepoint that
   * stops the job.
   */
  public boolean hasCompleted(long id) {
    return completed >= id;
  }

  /** Whether a checkpoint that began after the mark has completed. */
  public boolean covers(long mark) {
    return completed > mark;
  }
}
