package io.kinesisefo.cli.status;

import io.kinesisefo.KinesisEfoOptions;
import io.kinesisefo.KinesisEfoSource;
import io.kinesisefo.cli.flink.SourceRunner;
import io.kinesisefo.deserializer.KinesisDeserializer;
import io.kinesisefo.deserializer.KinesisRecord;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.util.Collector;

/**
 * Polls the records that arrive in a span of time, through the source. The span is on Kinesis's
 * clock, so the rates are right however long the reading takes.
 */
final class Sampler {
  /** How long after the span a shard may take to be read. */
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  final Duration span;
  private final Map<String, Sample> samples = new HashMap<>();

  Sampler(Duration span) {
    this.span = span;
  }

  /** False if some shard has not been read to the end of the span. */
  boolean run(Map<String, String> sourceOptions, Instant start) throws Exception {
    Configuration config = Configuration.fromMap(sourceOptions);
    config.setString(KinesisEfoOptions.START_POSITION.key(), "AT_TIMESTAMP");
    config.setString(KinesisEfoOptions.START_TIMESTAMP.key(), start.toString());
    config.setString(KinesisEfoOptions.STOP_POSITION.key(), "AT_TIMESTAMP");
    config.setString(KinesisEfoOptions.STOP_TIMESTAMP.key(), start.plus(span).toString());
    SourceRunner<KinesisRecord, ?> runner =
        new SourceRunner<>(
            KinesisEfoSource.<KinesisRecord>builder()
                .setSourceConfig(config)
                .setDeserializer(new WholeRecords())
                .build(),
            record -> of(record.streamArn(), record.shardId()).add(record));
    CompletableFuture<Void> timeOut =
        CompletableFuture.runAsync(
            runner::stop,
            CompletableFuture.delayedExecutor(
                span.plus(PATIENCE).toMillis(), TimeUnit.MILLISECONDS));
    boolean ended = runner.run();
    timeOut.cancel(false);
    return ended;
  }

  Sample of(String streamArn, String shardId) {
    return samples.computeIfAbsent(streamArn + "/" + shardId, id -> new Sample());
  }

  private static final class WholeRecords implements KinesisDeserializer<KinesisRecord> {
    private static final long serialVersionUID = 1L;

    @Override
    public void deserialize(KinesisRecord record, Collector<KinesisRecord> out) {
      out.collect(record);
    }

    @Override
    public TypeInformation<KinesisRecord> getProducedType() {
      return TypeInformation.of(KinesisRecord.class);
    }
  }
}
