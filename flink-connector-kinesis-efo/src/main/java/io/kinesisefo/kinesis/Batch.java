package io.kinesisefo.kinesis;

import io.kinesisefo.split.Shard;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/** A subscription's event, or a GetRecords reply. */
@Internal
public final class Batch {
  public final List<WireRecord> records;

  /** An event's continuation number, or a reply's next iterator. */
  public final @Nullable String next;

  public final List<Shard> children;
  public final long millisBehind;

  public Batch(
      List<WireRecord> records, @Nullable String next, List<Shard> children, long millisBehind) {
    this.records = records;
    this.next = next;
    this.children = children;
    this.millisBehind = millisBehind;
  }

  /**
   * Some records, which are not known to be the last. Reading goes on after the last one's number.
   */
  public static Batch partOfShard(List<WireRecord> records, long millisBehind) {
    String last = records.get(records.size() - 1).sequenceNumber();
    return new Batch(records, last, List.of(), Math.max(1, millisBehind));
  }

  /** The length of its records' data. */
  public long dataBytes() {
    long bytes = 0;
    for (WireRecord record : records) {
      bytes += record.size();
    }
    return bytes;
  }

  /** It neither goes on nor names children, which the protocol does not allow. */
  public boolean isDeadEnd() {
    return next == null && children.isEmpty();
  }

  /** A shard's normal end. A dead end counts only once the shard is confirmed as closed. */
  public boolean endsShard() {
    return next == null && !children.isEmpty();
  }
}
