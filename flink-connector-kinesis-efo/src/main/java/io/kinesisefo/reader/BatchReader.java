package io.kinesisefo.reader;

import io.kinesisefo.kinesis.WireRecord;
import io.kinesisefo.reader.emit.Emitter;
import io.kinesisefo.reader.limit.Limit;
import io.kinesisefo.reader.position.Cursor;
import io.kinesisefo.split.Position;
import io.kinesisefo.wire.Aggregate;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Goes through one batch, a user record at a time, and moves the cursor along. */
final class BatchReader {
  private final List<WireRecord> records;
  private final Cursor cursor;
  private final Limit limit;
  private final Emitter<?>.ShardOutput output;
  private final List<String> skips;
  private int index;

  /** Set while the record at {@link #index} is being unpacked. */
  private @Nullable Aggregate aggregate;

  /** The next user record of the one at {@link #index}. */
  private int subSequence;

  BatchReader(List<WireRecord> records, Cursor cursor, Limit limit, Emitter<?>.ShardOutput output) {
    this.records = records;
    this.cursor = cursor;
    this.limit = limit;
    this.output = output;
    skips = cursor.position().skips();
    skipEmitted();
  }

  /** A feed may have to start before the position, so what was already emitted is skipped. */
  private void skipEmitted() {
    for (; hasNext(); index++) {
      int side = cursor.compareWith(records.get(index));
      long emitted = cursor.position().subSequence();
      if (side > 0) {
        return;
      }
      if (side == 0 && emitted != Position.WHOLE) {
        subSequence = Math.toIntExact(emitted + 1);
        return;
      }
      if (side == 0) {
        cursor.metAgain(records.get(index));
      }
    }
  }

  /** That of the first record that has not been emitted whole. */
  int index() {
    return index;
  }

  boolean hasNext() {
    return index < records.size();
  }

  /** Emits one user record, unless the limit does not want it. */
  void next() {
    WireRecord record = records.get(index);
    if (aggregate == null) {
      if (!limit.admits(record)) {
        index++;
        subSequence = 0;
        return;
      }
      byte[] data = record.data();
      aggregate = output.unpack(data, subSequence > 0);
      if (aggregate == null && subSequence == 0 && !isSkipped(record)) {
        output.emitRecord(record, data, null, 0);
      }
    }
    if (aggregate != null && subSequence < aggregate.size()) {
      if (!isSkipped(record)) {
        output.emitRecord(record, aggregate.data(subSequence), aggregate, subSequence);
      }
      if (++subSequence < aggregate.size()) {
        cursor.emitted(record, subSequence - 1);
        return;
      }
    }
    cursor.emitted(record, Position.WHOLE);
    limit.emitted();
    aggregate = null;
    subSequence = 0;
    index++;
  }

  private boolean isSkipped(WireRecord record) {
    return !skips.isEmpty()
        && (skips.contains(record.sequenceNumber())
            || skips.contains(record.sequenceNumber() + "," + subSequence));
  }
}
