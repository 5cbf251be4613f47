package io.kinesisefo.loss;

import io.kinesisefo.config.ReplayRange;
import io.kinesisefo.loop.SparingLog;
import io.kinesisefo.split.Position;
import io.kinesisefo.split.Retention;
import java.time.Instant;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.apache.flink.metrics.Counter;
import org.apache.flink.util.FlinkRuntimeException;

/**
 * Every kind of data loss, and what {@code source.on-data-loss} makes of it. Each method fails the
 * job, or returns if the user has chosen to read on. Callers confirm a finding before they report
 * it. Only the thread that owns the reader or the enumerator uses it.
 */
@Internal
public final class DataLoss {

  private final boolean fail;
  private final Counter events;
  private final SparingLog log;

  public DataLoss(boolean fail, Counter events, SparingLog log) {
    this.fail = fail;
    this.events = events;
    this.log = log.of(DataLoss.class);
  }

  public void streamDeleted(String streamArn) {
    report(streamArn + " has been deleted, with whatever was unread");
  }

  public void streamRecreated(String streamArn) {
    report(streamArn + " has been deleted and created again, with whatever was unread");
  }

  /**
   * A restore would drop all of the state's positions, so the state is probably another source's.
   */
  public void stateOfOtherStreams(List<String> stored, List<String> configured) {
    report(
        ("the state under this source's uid has positions only in " + some(stored))
            + (", but the source reads " + some(configured) + ". If that state is another ")
            + "source's, give each its own uid back. If the stream was swapped on purpose, keep the uid");
  }

  /** A listed shard has a parent that the job has never seen, and that is gone. */
  public void shardMissed(String streamArn, String shardId) {
    report(shardId + " of " + streamArn + " was created and expired before the job saw it");
  }

  /** An option names a shard that the stream does not have. */
  public void namedShardMissing(String shard) {
    report(shard + " has expired, or never existed");
  }

  /** A shard has left the retention period while a reader still had it. */
  public void shardExpired(String shard, Position position, Retention retention, long nowMillis) {
    if (retention.excusesAll(nowMillis)) {
      excused(shard);
    } else {
      report(shard + " has expired before it was read to its end, at " + position);
    }
  }

  public void replayRecordMissing(ReplayRange range, String finding) {
    report(
        "the first record of the replay range "
            + range
            + " has been trimmed, or never existed: "
            + finding);
  }

  /** Kinesis keeps refusing a number, and no time is known that could take its place. */
  public void numberRefused(Object shard, String number) {
    report(
        ("Kinesis refuses to read " + shard + " from " + number + ". That number has been ")
            + "trimmed, or is of another shard or of an earlier stream with this name");
  }

  /** Nothing shows that the shard still reaches back to a position that is older than retention. */
  void positionTrimmed(Object shard, Position position) {
    long readUpTo = position.readUpToMillis();
    String finding = shard + " no longer reaches back to its position, " + position;
    if (readUpTo == Position.UNKNOWN) {
      log.warn(
          "undated position",
          (finding + ". Apache's state has no times: if the job was stopped or behind for ")
              + "longer than the retention period, records are lost. Otherwise the shard was quiet.");
    } else {
      String since = readUpTo == 0 ? "" : " from " + Instant.ofEpochMilli(readUpTo) + " on";
      boolean isStart =
          position.lastSequenceNumber() == null
              && readUpTo > 0
              && readUpTo == position.startMillis();
      String hint = isStart ? ". A new job can start at TRIM_HORIZON instead" : "";
      report(finding + ", so unread records" + since + " may have been trimmed" + hint);
    }
  }

  /** Trimming that {@link Retention#excuses} is only warned of. */
  void excused(Object shard) {
    log.warn(
        "at the horizon",
        ("Reading " + shard + " at the end of the retention period, so its oldest records may be ")
            + ("trimmed first. " + Retention.FIRST_MINUTES_MILLIS / 60_000 + " minutes after the ")
            + "job's start, that is data loss. Read faster, or raise the retention.");
  }

  private static String some(List<String> names) {
    return names.get(0) + (names.size() > 1 ? " and " + (names.size() - 1) + " more" : "");
  }

  private void report(String cause) {
    events.inc();
    if (fail) {
      throw new FlinkRuntimeException(
          "Data loss: "
              + cause
              + ". To accept the loss and read what is left, set source.on-data-loss to WARN.");
    }
    log.warnOfEach(
        "data losses", "Data loss: " + cause + ". Reading on, as source.on-data-loss is WARN.");
  }
}
