package io.kinesisefo;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.kinesisefo.KinesisEfoOptions.ConsumerLifecycle;
import io.kinesisefo.KinesisEfoOptions.Handoff;
import io.kinesisefo.KinesisEfoOptions.OnBadRecord;
import io.kinesisefo.KinesisEfoOptions.OnDataLoss;
import io.kinesisefo.KinesisEfoOptions.ReaderType;
import io.kinesisefo.KinesisEfoOptions.StartPosition;
import io.kinesisefo.KinesisEfoOptions.StopPosition;
import io.kinesisefo.config.SourceConfig;
import io.kinesisefo.deserializer.KinesisDeserializer;
import io.kinesisefo.sdk.Versions;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.annotation.Internal;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.jspecify.annotations.Nullable;

/**
 * Builds a {@link KinesisEfoSource}. It needs streams, a deserializer and, unless it polls or
 * replays, a consumer. Each setter stands for one of the {@link KinesisEfoOptions}, and wins over
 * the same key in {@link #setSourceConfig}.
 *
 * @param <T> the type of the records that the source emits
 */
@PublicEvolving
public final class KinesisEfoSourceBuilder<T> {
  private final Map<String, String> fromSetters = new HashMap<>();
  private Configuration sourceConfig = new Configuration();
  private @Nullable KinesisDeserializer<T> deserializer;
  private boolean needsKeyOrder;

  KinesisEfoSourceBuilder() {}

  /** Reads this stream. */
  public KinesisEfoSourceBuilder<T> setStreamArn(String streamArn) {
    return set(KinesisEfoOptions.STREAM_ARN, streamArn);
  }

  /** Reads these streams, whose regions and accounts may differ. */
  public KinesisEfoSourceBuilder<T> setStreamArns(Collection<String> streamArns) {
    return set(KinesisEfoOptions.STREAM_ARN, String.join(";", streamArns));
  }

  /** Reads every stream in the region whose whole name matches, also those that appear later. */
  public KinesisEfoSourceBuilder<T> setStreamPattern(String region, String regex) {
    return set(KinesisEfoOptions.AWS_REGION, region).set(KinesisEfoOptions.STREAM_PATTERN, regex);
  }

  /**
   * Subscribes under this name, which no other job may use on the same stream. {@code {job_id}} in
   * it gives each job and source a consumer of its own, which is deregistered when the job ends.
   * {@code {job_name}} stands for the job's name.
   */
  public KinesisEfoSourceBuilder<T> setConsumerName(String name) {
    return set(KinesisEfoOptions.CONSUMER_NAME, name);
  }

  /** Subscribes as these registered consumers, one for each stream. */
  public KinesisEfoSourceBuilder<T> setConsumerArns(Collection<String> consumerArns) {
    return set(KinesisEfoOptions.CONSUMER_ARN, String.join(";", consumerArns));
  }

  /**
   * Says who registers the consumer. The default registers it if it is missing, and keeps it unless
   * its name has the job's id.
   */
  public KinesisEfoSourceBuilder<T> setConsumerLifecycle(ConsumerLifecycle lifecycle) {
    return set(KinesisEfoOptions.CONSUMER_LIFECYCLE, lifecycle);
  }

  /** Chooses between enhanced fan-out, the default, and polling. */
  public KinesisEfoSourceBuilder<T> setReaderType(ReaderType type) {
    return set(KinesisEfoOptions.READER_TYPE, type);
  }

  /** Says where to start without restored state. The default is {@code LATEST}. */
  public KinesisEfoSourceBuilder<T> setStartPosition(StartPosition position) {
    return set(KinesisEfoOptions.START_POSITION, position);
  }

  /** Starts at the first record that arrived at or after this time. */
  public KinesisEfoSourceBuilder<T> setStartTimestamp(Instant time) {
    return setStartPosition(StartPosition.AT_TIMESTAMP)
        .set(KinesisEfoOptions.START_TIMESTAMP, time);
  }

  /** Says where to stop. The default is {@code NEVER}. */
  public KinesisEfoSourceBuilder<T> setStopPosition(StopPosition position) {
    return set(KinesisEfoOptions.STOP_POSITION, position);
  }

  /** Stops each shard before its first record that arrived at or after this time. */
  public KinesisEfoSourceBuilder<T> setStopTimestamp(Instant time) {
    return setStopPosition(StopPosition.AT_TIMESTAMP).set(KinesisEfoOptions.STOP_TIMESTAMP, time);
  }

  /** Reads exactly these records, by polling, and then finishes. */
  public KinesisEfoSourceBuilder<T> setReplayRanges(Collection<SequenceRange> ranges) {
    return set(
        KinesisEfoOptions.REPLAY_RANGES,
        ranges.stream().map(SequenceRange::toString).collect(joining(";")));
  }

  /**
   * Makes the source emit watermarks, this far behind the time up to which each shard has been
   * read. Give {@code WatermarkStrategy.noWatermarks()} to {@code fromSource}.
   */
  public KinesisEfoSourceBuilder<T> setWatermarkDelay(Duration delay) {
    return set(
        KinesisEfoOptions.WATERMARK_DELAY, requireNonNull(delay, "delay").toMillis() + " ms");
  }

  /** Says when a child shard may start. The default is {@code ORDERED}. */
  public KinesisEfoSourceBuilder<T> setHandoff(Handoff handoff) {
    return set(KinesisEfoOptions.HANDOFF, handoff);
  }

  /** Says whether shards move to even out the subtasks' load. The default is {@code NONE}. */
  public KinesisEfoSourceBuilder<T> setBalancing(KinesisEfoOptions.Balancing balancing) {
    return set(KinesisEfoOptions.BALANCING, balancing);
  }

  /** Says what happens when unread records are or may be gone. The default is to fail. */
  public KinesisEfoSourceBuilder<T> setOnDataLoss(OnDataLoss action) {
    return set(KinesisEfoOptions.ON_DATA_LOSS, action);
  }

  /** Says what happens when the deserializer throws. The default is to fail. */
  public KinesisEfoSourceBuilder<T> setOnBadRecord(OnBadRecord action) {
    return set(KinesisEfoOptions.ON_BAD_RECORD, action);
  }

  /** Takes any option, typed or as a string. Keys that are not the source's are ignored. */
  public KinesisEfoSourceBuilder<T> setSourceConfig(Configuration config) {
    sourceConfig = requireNonNull(config, "config");
    return this;
  }

  /** Turns each record's payload into values. */
  public KinesisEfoSourceBuilder<T> setDeserializationSchema(DeserializationSchema<T> schema) {
    return setDeserializer(KinesisDeserializer.of(requireNonNull(schema, "schema")));
  }

  /** Turns each record, with its metadata, into values. */
  public KinesisEfoSourceBuilder<T> setDeserializer(KinesisDeserializer<T> deserializer) {
    this.deserializer = requireNonNull(deserializer, "deserializer");
    return this;
  }

  /** For changelog tables: fails the job on a stream that places records regardless of keys. */
  @Internal
  public KinesisEfoSourceBuilder<T> requireKeyOrder() {
    needsKeyOrder = true;
    return this;
  }

  /**
   * Validates the options, without any network call. A start at {@code LATEST} means this moment.
   *
   * @throws IllegalArgumentException naming what is wrong and how to mend it
   */
  public KinesisEfoSource<T> build() {
    if (deserializer == null) {
      throw new IllegalArgumentException(
          "The source has no deserializer. Call setDeserializationSchema or setDeserializer.");
    }
    Versions.check();
    Map<String, String> options = new HashMap<>(sourceConfig.toMap());
    options.putAll(fromSetters);
    return new KinesisEfoSource<>(
        SourceConfig.build(options, System.currentTimeMillis(), needsKeyOrder), deserializer);
  }

  private KinesisEfoSourceBuilder<T> set(ConfigOption<?> option, Object value) {
    fromSetters.put(option.key(), requireNonNull(value, option.key()).toString());
    return this;
  }
}
