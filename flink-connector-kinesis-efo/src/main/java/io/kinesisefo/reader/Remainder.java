package io.kinesisefo.reader;

import io.kinesisefo.kinesis.Batch;
import io.kinesisefo.kinesis.Delivery;
import io.kinesisefo.kinesis.WireRecord;
import io.kinesisefo.reader.feed.ByteBudget;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a paused shard keeps of the batch in its hands. An event's records refer to their frame,
 * which is larger than all their data. Copies of those that are left let the frame go.
 */
final class Remainder {
  private Remainder() {}

  /**
   * The records from this index on, as far as they fit, or null if none does. If some are left out,
   * the feed must connect anew.
   */
  static @Nullable Delivery of(Delivery whole, int from, long mostBytes) {
    Batch batch = whole.batch;
    List<WireRecord> kept = new ArrayList<>();
    long bytes = 0;
    for (WireRecord record : batch.records.subList(from, batch.records.size())) {
      long cost = record.size() + ByteBudget.RECORD_OVERHEAD_BYTES;
      if (bytes + cost > mostBytes) {
        break;
      }
      bytes += cost;
      kept.add(record instanceof Copy ? record : new Copy(record));
    }
    if (kept.isEmpty()) {
      return null;
    }
    return whole.with(
        from + kept.size() == batch.records.size()
            ? new Batch(kept, batch.next, batch.children, batch.millisBehind)
            : Batch.partOfShard(kept, batch.millisBehind),
        bytes);
  }

  private static final class Copy implements WireRecord {
    private final String sequenceNumber;
    private final @Nullable String partitionKey;
    private final long arrivalMillis;
    private final byte[] data;

    Copy(WireRecord record) {
      sequenceNumber = record.sequenceNumber();
      partitionKey = record.partitionKey();
      arrivalMillis = record.arrivalMillis();
      data = record.data();
    }

    @Override
    public String sequenceNumber() {
      return sequenceNumber;
    }

    @Override
    public @Nullable String partitionKey() {
      return partitionKey;
    }

    @Override
    public long arrivalMillis() {
      return arrivalMillis;
    }

    @Override
    public byte[] data() {
      return data;
    }

    @Override
    public int size() {
      return data.length;
    }
  }
}
