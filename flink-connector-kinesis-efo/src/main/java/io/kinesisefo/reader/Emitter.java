package io.kinesisefo.reader;

import io.kinesisefo.config.SourceConfig;
import io.kinesisefo.deserializer.KinesisDeserializer;
import io.kinesisefo.deserializer.KinesisRecord;
import io.kinesisefo.deserializer.guard.DeadLetterCounter;
import io.kinesisefo.deserializer.guard.GuardedCollector;
import io.kinesisefo.deserializer.guard.RecordFailure;
import io.kinesisefo.kinesis.WireRecord;
import io.kinesisefo.loop.SparingLog;
import io.kinesisefo.metrics.ReaderMetrics;
import io.kinesisefo.metrics.ShardMetrics;
import io.kinesisefo.split.Position;
import io.kinesisefo.split.ShardSplit;
import io.kinesisefo.wire.Aggregate;
import org.apache.flink.api.connector.source.SourceOutput;
import org.jspecify.annotations.Nullable;

/** Takes user records through the deserializer to Flink, and applies source.on-bad-record. */
final class Emitter<T> {
  private final SourceConfig config;
  private final SparingLog log;
  private final KinesisDeserializer<T> deserializer;
  private final ReaderMetrics metrics;
  private final Watermarks<T> outputs;
  private long records;
  private long bytes;
  private long newestArrivalMillis = Position.UNKNOWN;

  Emitter(
      SourceConfig config,
      SparingLog log,
      KinesisDeserializer<T> deserializer,
      ReaderMetrics metrics,
      Watermarks<T> outputs) {
    this.config = config;
    this.log = log;
    this.deserializer = deserializer;
    this.metrics = metrics;
    this.outputs = outputs;
  }

  /** How many user records it has emitted, from all shards. */
  long records() {
    return records;
  }

  /** How much payload it has taken up, from all shards. */
  long bytes() {
    return bytes;
  }

  /** Where one shard's records go. */
  final class ShardOutput extends GuardedCollector<T> implements DeadLetterCounter {
    private final String splitId;
    private final String streamArn;
    private final String shardId;
    private @Nullable SourceOutput<T> output;
    private final ShardMetrics shardMetrics;

    /** The subtask's watermark may have been up to this time when the shard joined it. */
    private final long joinedAtMillis = newestArrivalMillis;

    /** The arrival time of the last record. */
    private long timestamp = Position.UNKNOWN;

    ShardOutput(ShardSplit split, ShardMetrics shardMetrics) {
      this.shardMetrics = shardMetrics;
      splitId = split.splitId();
      streamArn = split.streamArn();
      shardId = split.shard().id();
    }

    /**
     * Tells the backlog's estimate how far the shard has got. That is too dear for every record.
     */
    void updateBacklog() {
      shardMetrics.emittedUpTo(timestamp);
    }

    /** Whether the shard has passed all that the subtask had emitted before it joined. */
    boolean hasCaughtUp() {
      return timestamp > joinedAtMillis;
    }

    /** Returns null for a plain record. An aggregate that is half emitted is always unpacked. */
    @Nullable Aggregate unpack(byte[] data, boolean begun) {
      metrics.bytesIn.inc(data.length);
      shardMetrics.bytesRead.inc(data.length);
      bytes += data.length;
      if (!(config.deaggregate || begun) || !Aggregate.hasMagic(data)) {
        return null;
      }
      Aggregate aggregate = Aggregate.parse(data);
      if (aggregate == null) {
        metrics.badAggregates.inc();
      }
      return aggregate;
    }

    void emitRecord(WireRecord wire, byte[] data, @Nullable Aggregate aggregate, int subSequence) {
      KinesisRecord record = new UserRecord(streamArn, shardId, wire, data, aggregate, subSequence);
      timestamp = wire.arrivalMillis();
      metrics.recordsIn.inc();
      shardMetrics.recordsRead.inc();
      records++;
      newestArrivalMillis = Math.max(newestArrivalMillis, timestamp);
      deserialize(deserializer, record);
    }

    @Override
    protected void emit(T value) {
      if (output == null) {
        output = outputs.forFirstRecordOf(splitId);
      }
      output.collect(value, timestamp);
    }

    @Override
    public void countDeadLetter() {
      metrics.recordErrors.inc();
    }

    @Override
    protected void onBadRecord(KinesisRecord record, Exception cause, int emitted) {
      metrics.recordErrors.inc();
      if (config.failOnBadRecord) {
        throw RecordFailure.ofBadRecord(record, cause);
      }
      log.warn("bad record", "Skipped " + record + " (source.on-bad-record): " + cause);
    }
  }
}
