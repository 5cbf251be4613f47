package io.kinesisefo.reader.emit;

import io.kinesisefo.config.SourceConfig;
import io.kinesisefo.deserializer.KinesisDeserializer;
import io.kinesisefo.deserializer.KinesisRecord;
import io.kinesisefo.deserializer.guard.GuardedCollector;
import io.kinesisefo.deserializer.guard.RecordFailure;
import io.kinesisefo.kinesis.WireRecord;
import io.kinesisefo.loop.SparingLog;
import io.kinesisefo.metrics.ReaderMetrics;
import io.kinesisefo.metrics.ShardMetrics;
import io.kinesisefo.reader.watermark.ShardWatermark;
import io.kinesisefo.split.Position;
import io.kinesisefo.split.ShardSplit;
import io.kinesisefo.wire.Aggregate;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/** Takes user records through the deserializer to Flink, and applies source.on-bad-record. */
@Internal
public final class Emitter<T> {
  private final SourceConfig config;
  private final SparingLog log;
  private final KinesisDeserializer<T> deserializer;
  private final ReaderMetrics metrics;

  private long records;
  private long bytes;

  public Emitter(
      SourceConfig config,
      SparingLog log,
      KinesisDeserializer<T> deserializer,
      ReaderMetrics metrics) {
    this.config = config;
    this.log = log.of(Emitter.class);
    this.deserializer = deserializer;
    this.metrics = metrics;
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
  public final class ShardOutput extends GuardedCollector<T> {
    private final String streamArn;
    private final String shardId;
    private final ShardWatermark<T> output;
    private final ShardMetrics shardMetrics;

    /** The arrival time of the last record. */
    private long timestamp = Position.UNKNOWN;

    public ShardOutput(ShardSplit split, ShardWatermark<T> output, ShardMetrics shardMetrics) {
      this.output = output;
      this.shardMetrics = shardMetrics;

      streamArn = split.streamArn();
      shardId = split.shard().id();
    }

    /**
     * Tells the backlog's estimate how far the shard has got. That is too dear for every record.
     */
    public void updateBacklog() {
      shardMetrics.emittedUpTo(timestamp);
    }

    /** Returns null for a plain record. An aggregate that is half emitted is always unpacked. */
    public @Nullable Aggregate unpack(byte[] data, boolean begun) {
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

    public void emitRecord(
        WireRecord wire, byte[] data, @Nullable Aggregate aggregate, int subSequence) {
      KinesisRecord record = new UserRecord(streamArn, shardId, wire, data, aggregate, subSequence);
      timestamp = wire.arrivalMillis();
      metrics.recordsIn.inc();
      shardMetrics.recordsRead.inc();
      records++;

      deserialize(deserializer, record);
    }

    @Override
    protected void emit(T value) {
      output.collect(value, timestamp);
    }

    @Override
    protected void countDeadLetter() {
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
