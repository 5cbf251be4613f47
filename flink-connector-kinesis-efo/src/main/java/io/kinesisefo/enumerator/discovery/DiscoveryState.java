package io.kinesisefo.enumerator.discovery;

import io.kinesisefo.enumerator.consumer.Consumers;
import io.kinesisefo.split.Position;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/** What the enumerator checkpoints of the source as a whole. Immutable. */
@Internal
public final class DiscoveryState {
  /** For a job that has never run. */
  public static final DiscoveryState INITIAL =
      new DiscoveryState(0, Position.UNKNOWN, null, Position.UNKNOWN, null, null);

  /** For the next stream. It rises when one is dropped, since readers may still hold its splits. */
  public final long nextEpoch;

  /** The time that a stop at LATEST was pinned to. */
  public final long pinnedStopMillis;

  /** The region and pattern in force. The streams that a changed one finds count as added. */
  public final @Nullable String pattern;

  /**
   * On this machine's clock: when the pattern came into force. Unknown once it has been searched.
   */
  public final long patternAddedAt;

  /** Identifies a replay's ranges. Null for any other job. */
  public final @Nullable String replayDigest;

  /** What a later run needs in order to deregister this one's consumer. See {@link Consumers}. */
  public final @Nullable String consumer;

  public DiscoveryState(
      long nextEpoch,
      long pinnedStopMillis,
      @Nullable String pattern,
      long patternAddedAt,
      @Nullable String replayDigest,
      @Nullable String consumer) {
    this.nextEpoch = nextEpoch;
    this.pinnedStopMillis = pinnedStopMillis;
    this.pattern = pattern;
    this.patternAddedAt = patternAddedAt;
    this.replayDigest = replayDigest;
    this.consumer = consumer;
  }
}
