package io.kinesisefo.reader.feed;

import io.kinesisefo.kinesis.Batch;

/**
 * How much one shard's next poll asks for. A reply's size is not known beforehand, so this expects
 * twice the last one's, and limits the number of records to what should fit. A quiet shard thus
 * stays within its share of the budget, however long it has waited.
 */
final class PollSize {
  static final long FULL_REPLY_BYTES = 10 << 20;

  /** What producers may write to a shard in a second, and by default the largest record too. */
  private static final long WRITTEN_BYTES_PER_SECOND = 1 << 20;

  private final int mostRecords;
  private long lastReplyBytes;

  /** The mean of the last reply that had records, or 0 before that. */
  private long recordBytes;

  private long caughtUpAt;

  PollSize(int mostRecords) {
    this.mostRecords = mostRecords;
  }

  long bytesToReserve(ByteBudget.Account budget) {
    long least = recordBytes == 0 ? WRITTEN_BYTES_PER_SECOND : recordBytes;
    long expected = Math.min(budget.mostToAsk(), Math.max(budget.share(), 2 * lastReplyBytes));
    return Math.min(FULL_REPLY_BYTES, Math.max(least, expected));
  }

  int recordLimit(long reservedBytes, long now) {
    long written = ((now - caughtUpAt) / 1000 + 1) * WRITTEN_BYTES_PER_SECOND;
    if (Math.min(written, FULL_REPLY_BYTES) <= reservedBytes) {
      return mostRecords;
    }
    long fitting = reservedBytes / (recordBytes == 0 ? WRITTEN_BYTES_PER_SECOND : recordBytes);
    return (int) Math.max(1, Math.min(mostRecords, fitting));
  }

  /** Learns from a reply, and returns how much of the budget it takes. */
  long received(Batch batch, long dataBytes, long now) {
    lastReplyBytes = dataBytes + batch.records.size() * ByteBudget.RECORD_OVERHEAD_BYTES;
    if (!batch.records.isEmpty()) {
      recordBytes = lastReplyBytes / batch.records.size();
    } else if (batch.millisBehind == 0) {
      caughtUpAt = now;
    }
    return lastReplyBytes;
  }
}
