package io.kinesisefo.config;

import static io.kinesisefo.KinesisEfoOptions.BUFFER_SIZE;
import static io.kinesisefo.KinesisEfoOptions.CLOUDWATCH_METRICS;
import static io.kinesisefo.KinesisEfoOptions.CONSUMER_LIFECYCLE;
import static io.kinesisefo.KinesisEfoOptions.DEAGGREGATE;
import static io.kinesisefo.KinesisEfoOptions.DENIED_TIMEOUT;
import static io.kinesisefo.KinesisEfoOptions.DEREGISTER_TIMEOUT;
import static io.kinesisefo.KinesisEfoOptions.DISCOVERY_INTERVAL;
import static io.kinesisefo.KinesisEfoOptions.EMPTY_POLL_INTERVAL;
import static io.kinesisefo.KinesisEfoOptions.HANDOFF;
import static io.kinesisefo.KinesisEfoOptions.ON_BAD_RECORD;
import static io.kinesisefo.KinesisEfoOptions.ON_DATA_LOSS;
import static io.kinesisefo.KinesisEfoOptions.POLL_RECORDS;
import static io.kinesisefo.KinesisEfoOptions.POLL_WHEN_BEHIND;
import static io.kinesisefo.KinesisEfoOptions.RATE_LIMIT_BYTES;
import static io.kinesisefo.KinesisEfoOptions.RATE_LIMIT_RECORDS;
import static io.kinesisefo.KinesisEfoOptions.READER_TYPE;
import static io.kinesisefo.KinesisEfoOptions.REPLAY_TIMEOUT;
import static io.kinesisefo.KinesisEfoOptions.SHARD_POSITIONS;
import static io.kinesisefo.KinesisEfoOptions.STALL_TIMEOUT;
import static io.kinesisefo.KinesisEfoOptions.STARTUP_TIMEOUT;
import static io.kinesisefo.KinesisEfoOptions.WATERMARK_DELAY;

import io.kinesisefo.KinesisEfoOptions;
import io.kinesisefo.KinesisEfoOptions.ConsumerLifecycle;
import io.kinesisefo.KinesisEfoOptions.Handoff;
import io.kinesisefo.KinesisEfoOptions.OnBadRecord;
import io.kinesisefo.KinesisEfoOptions.OnDataLoss;
import io.kinesisefo.KinesisEfoOptions.ReaderType;
import io.kinesisefo.config.aws.AwsOptions;
import io.kinesisefo.config.keys.EffectiveOptions;
import io.kinesisefo.config.keys.OptionKeys;
import io.kinesisefo.config.keys.OptionSyntax;
import io.kinesisefo.config.keys.OptionValues;
import io.kinesisefo.split.Position;
import java.io.Serializable;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The validated options. Immutable. It has no {@code toString}, since {@link #aws} holds secrets.
 *
 * <p>A new option needs a constant in {@code KinesisEfoOptions}, a field here and a row in
 * docs/options.md.
 */
@Internal
public final class SourceConfig implements Serializable {
  /** As a start, {@link #builtAt}. As a stop, the first listing. The enumerator pins both. */
  public static final long LATEST = -1;

  /** As a stop or a time-out: none. */
  public static final long NEVER = Long.MAX_VALUE;

  private static final long serialVersionUID = 1L;
  private static final Logger LOG = LoggerFactory.getLogger(SourceConfig.class);

  public final StreamSelection streams;

  /** Null unless the source replays ranges of sequence numbers. */
  public final @Nullable Replay replay;

  /** A time, 0 for the trim horizon, or {@link #LATEST}. */
  public final long startMillis;

  /** A time, {@link #LATEST} or {@link #NEVER}. */
  public final long stopMillis;

  /** By stream ARN and shard id. */
  public final Map<String, Map<String, Position>> shardPositions;

  /** By stream ARN: the shards that the same option names as FINISHED. */
  public final Map<String, Set<String>> finishedShards;

  public final boolean polling;

  /** Null when polling. */
  public final @Nullable ConsumerConfig consumer;

  public final boolean deaggregate;
  public final boolean failOnDataLoss;
  public final boolean failOnBadRecord;
  public final boolean emitBadRecords;

  public final Handoff handoff;

  /** {@link #NEVER} if the source makes no watermarks. */
  public final long watermarkDelayMillis;

  /** False for a bounded read, whatever the option says. */
  public final boolean balanceLoad;

  // For the whole source. Each is infinite if it is not set.
  public final double recordsPerSecond;
  public final double bytesPerSecond;

  public final long bufferBytes;
  public final long startupTimeoutMillis;
  public final long stallTimeoutMillis;
  public final long deniedTimeoutMillis;

  /** How long any failing call is retried: {@link #NEVER}, except in a replay. */
  public final long retryTimeoutMillis;

  public final long discoveryIntervalMillis;
  public final int pollRecords;
  public final long emptyPollIntervalMillis;
  public final long nonemptyPollIntervalMillis;

  /** The lag beyond which a subscribed shard is polled too, or {@link #NEVER}. */
  public final long pollWhenBehindMillis;

  public final boolean cloudWatchMetrics;

  /** The {@code aws.*} options, for {@link AwsOptions}. */
  public final Map<String, String> aws;

  /** The options in force, for the log. It has no secret. */
  public final String description;

  /**
   * On the client's clock: when the source was built, or {@link #NEVER} if these options are only
   * being checked. Only the job graph outlives a restart without a checkpoint, so it carries this.
   */
  public final long builtAt;

  /** Whether the job fails on a stream that does not keep a key's records in one shard. */
  public final boolean needsKeyOrder;

  /**
   * Validates the options, without any network call.
   *
   * @throws IllegalArgumentException naming all that is wrong and how to mend it
   */
  public static SourceConfig parse(Map<String, String> options) {
    return parse(options, OptionSyntax.JAVA);
  }

  /** Likewise, for options that were written in this syntax. */
  public static SourceConfig parse(Map<String, String> options, OptionSyntax syntax) {
    return parse(options, syntax, NEVER, false);
  }

  /** Likewise, for a source that is being built. */
  public static SourceConfig build(Map<String, String> options, long now, boolean needsKeyOrder) {
    return parse(options, OptionSyntax.JAVA, now, needsKeyOrder);
  }

  private static SourceConfig parse(
      Map<String, String> options, OptionSyntax syntax, long builtAt, boolean needsKeyOrder) {
    OptionKeys keys = new OptionKeys(options, syntax);
    OptionValues values = new OptionValues(keys.corrected());
    Optional<SourceConfig> config =
        values.orElse(
            () -> Optional.of(new SourceConfig(values, builtAt, needsKeyOrder)), Optional.empty());
    if (syntax != OptionSyntax.SQL && config.isPresent() && config.get().emitBadRecords) {
      values.note(
          new IllegalArgumentException(
              "Option source.on-bad-record can be EMIT only in SQL. Remove it, and wrap the "
                  + "deserializer in DeadLetters.around to get bad records in a side output."));
    }
    keys.conclude(values.problems());
    return config.orElseThrow();
  }

  private SourceConfig(OptionValues values, long builtAt, boolean needsKeyOrder) {
    this.builtAt = builtAt;
    this.needsKeyOrder = needsKeyOrder;
    deaggregate = values.flag(DEAGGREGATE);
    failOnDataLoss = values.choice(ON_DATA_LOSS) == OnDataLoss.FAIL;
    OnBadRecord onBadRecord = values.choice(ON_BAD_RECORD);
    failOnBadRecord = onBadRecord != OnBadRecord.SKIP;
    emitBadRecords = onBadRecord == OnBadRecord.EMIT;
    handoff = values.choice(HANDOFF);

    watermarkDelayMillis = values.has(WATERMARK_DELAY) ? values.millis(WATERMARK_DELAY, 0) : NEVER;
    boolean wantsBalancing =
        values.choice(KinesisEfoOptions.BALANCING) == KinesisEfoOptions.Balancing.LOAD;
    recordsPerSecond = values.recordLimit(RATE_LIMIT_RECORDS);
    bytesPerSecond = values.byteLimit(RATE_LIMIT_BYTES);
    bufferBytes = values.bytes(BUFFER_SIZE);
    startupTimeoutMillis = values.millis(STARTUP_TIMEOUT, 100);
    stallTimeoutMillis = values.millis(STALL_TIMEOUT, 100);
    deniedTimeoutMillis = values.millis(DENIED_TIMEOUT, 0);
    long replayTimeoutMillis = values.millis(REPLAY_TIMEOUT, 0);
    discoveryIntervalMillis = values.millis(DISCOVERY_INTERVAL, 100);
    emptyPollIntervalMillis = values.millis(EMPTY_POLL_INTERVAL, 0);
    nonemptyPollIntervalMillis = values.millis(KinesisEfoOptions.NONEMPTY_POLL_INTERVAL, 0);
    pollRecords = values.count(POLL_RECORDS, 10_000);
    pollWhenBehindMillis =
        values.has(POLL_WHEN_BEHIND) ? values.millis(POLL_WHEN_BEHIND, 1000) : NEVER;
    cloudWatchMetrics = values.flag(CLOUDWATCH_METRICS);

    ReaderType readerType = values.choice(READER_TYPE);
    ConsumerLifecycle lifecycle = values.choice(CONSUMER_LIFECYCLE);
    long deregisterTimeoutMillis = values.millis(DEREGISTER_TIMEOUT, 0);
    startMillis = values.orElse(() -> StartAndStop.startMillis(values), 0L);
    stopMillis = values.orElse(() -> StartAndStop.stopMillis(values, startMillis), NEVER);
    shardPositions =
        values.orElse(() -> PositionLists.shardPositions(values.list(SHARD_POSITIONS)), Map.of());
    finishedShards =
        shardPositions.isEmpty()
            ? Map.of()
            : PositionLists.finishedShards(values.list(SHARD_POSITIONS));
    aws = values.orElse(() -> validAws(values), Map.of());

    // Each of these builds on the one before, so the first problem among them ends the parsing.
    replay = Replay.parse(values);
    retryTimeoutMillis = replay == null ? NEVER : replayTimeoutMillis;
    polling = readerType == ReaderType.POLLING || replay != null;
    balanceLoad = wantsBalancing && !isBounded();
    if (wantsBalancing && !balanceLoad) {
      LOG.warn("Option source.shard.balancing has no effect on a bounded read.");
    }
    streams = new StreamSelection(values, replay);
    streams.requireAll(SHARD_POSITIONS, shardPositions.keySet());
    consumer =
        polling
            ? null
            : new ConsumerConfig(values, streams, lifecycle, deregisterTimeoutMillis, builtAt);
    description = EffectiveOptions.describe(values, aws);
  }

  private static Map<String, String> validAws(OptionValues values) {
    Map<String, String> aws = values.withPrefix("aws.");
    AwsOptions.validate(aws);
    return aws;
  }

  public boolean makesWatermarks() {
    return watermarkDelayMillis != NEVER;
  }

  public boolean hasRateLimit() {
    return Double.isFinite(recordsPerSecond) || Double.isFinite(bytesPerSecond);
  }

  public boolean isBounded() {
    return replay != null || stopMillis != NEVER;
  }
}
