package io.kinesisefo;

import static org.apache.flink.configuration.ConfigOptions.key;

import java.time.Duration;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.MemorySize;

/**
 * The source's options, for {@link KinesisEfoSourceBuilder#setSourceConfig} and for SQL. Each may
 * also be given as a string. Lists are separated by {@code ;}.
 */
@PublicEvolving
public final class KinesisEfoOptions {
  /** One stream's ARN, or a list. */
  public static final ConfigOption<String> STREAM_ARN =
      key("stream.arn").stringType().noDefaultValue();

  /** A regular expression over the names of the streams in {@link #AWS_REGION}. */
  public static final ConfigOption<String> STREAM_PATTERN =
      key("stream.pattern").stringType().noDefaultValue();

  /** Whether Kinesis pushes records or the source polls for them. */
  public static final ConfigOption<ReaderType> READER_TYPE =
      key("source.reader.type").enumType(ReaderType.class).defaultValue(ReaderType.EFO);

  /**
   * The consumer's name on every stream. No two jobs may share one, so it may hold {@code {job_id}}
   * and {@code {job_name}}.
   */
  public static final ConfigOption<String> CONSUMER_NAME =
      key("source.efo.consumer.name").stringType().noDefaultValue();

  /** Instead of a name: the ARNs of registered consumers, one for each stream. */
  public static final ConfigOption<String> CONSUMER_ARN =
      key("source.efo.consumer.arn").stringType().noDefaultValue();

  /**
   * Who registers and deregisters the consumer. If it is not set, a consumer whose name has the
   * job's id is {@link ConsumerLifecycle#JOB_MANAGED}.
   */
  public static final ConfigOption<ConsumerLifecycle> CONSUMER_LIFECYCLE =
      key("source.efo.lifecycle")
          .enumType(ConsumerLifecycle.class)
          .defaultValue(ConsumerLifecycle.PERSISTENT);

  /** How long closing waits for a {@link ConsumerLifecycle#JOB_MANAGED} deregistration. */
  public static final ConfigOption<Duration> DEREGISTER_TIMEOUT =
      key("source.efo.deregister.timeout").durationType().defaultValue(Duration.ofSeconds(10));

  /** How long a job that has never read may go without an answer before it fails. */
  public static final ConfigOption<Duration> STARTUP_TIMEOUT =
      key("source.startup.timeout").durationType().defaultValue(Duration.ofMinutes(2));

  /** How long a subscription or a call may stay silent before it is made again. */
  public static final ConfigOption<Duration> STALL_TIMEOUT =
      key("source.efo.stall.timeout").durationType().defaultValue(Duration.ofSeconds(30));

  /**
   * A shard that lags by more than this is also polled, to catch up faster. Unset by default, as
   * polls use a quota that the stream's other readers share.
   */
  public static final ConfigOption<Duration> POLL_WHEN_BEHIND =
      key("source.efo.poll-when-behind").durationType().noDefaultValue();

  /** Where a stream starts that is not in the restored state. */
  public static final ConfigOption<StartPosition> START_POSITION =
      key("source.init.position").enumType(StartPosition.class).defaultValue(StartPosition.LATEST);

  /** For {@link StartPosition#AT_TIMESTAMP}: ISO-8601 with an offset, or epoch seconds. */
  public static final ConfigOption<String> START_TIMESTAMP =
      key("source.init.timestamp").stringType().noDefaultValue();

  /** A {@link java.text.SimpleDateFormat} pattern for the start and stop timestamps. */
  public static final ConfigOption<String> TIMESTAMP_FORMAT =
      key("source.init.timestamp.format").stringType().noDefaultValue();

  /**
   * A list of {@code streamArn,shardId,sequenceNumber[,subSequenceNumber]} to start after. In place
   * of the number, {@code FINISHED} skips a closed shard and reads its children whole.
   */
  public static final ConfigOption<String> SHARD_POSITIONS =
      key("source.init.shard-positions").stringType().noDefaultValue();

  /** Where reading stops. */
  public static final ConfigOption<StopPosition> STOP_POSITION =
      key("source.stop.position").enumType(StopPosition.class).defaultValue(StopPosition.NEVER);

  /** For {@link StopPosition#AT_TIMESTAMP}: records that arrived from then on are not read. */
  public static final ConfigOption<String> STOP_TIMESTAMP =
      key("source.stop.timestamp").stringType().noDefaultValue();

  /** A list of {@code streamArn,shardId,fromSequenceNumber,toSequenceNumber} to read again. */
  public static final ConfigOption<String> REPLAY_RANGES =
      key("source.replay.ranges").stringType().noDefaultValue();

  /** How long a replay retries a failing call. */
  public static final ConfigOption<Duration> REPLAY_TIMEOUT =
      key("source.replay.timeout").durationType().defaultValue(Duration.ofMinutes(5));

  /** Whether KPL aggregates are unpacked into their user records. */
  public static final ConfigOption<Boolean> DEAGGREGATE =
      key("source.kpl.deaggregate").booleanType().defaultValue(true);

  /** What happens when unread records are or may be gone. */
  public static final ConfigOption<OnDataLoss> ON_DATA_LOSS =
      key("source.on-data-loss").enumType(OnDataLoss.class).defaultValue(OnDataLoss.FAIL);

  /** What happens when the deserializer throws. */
  public static final ConfigOption<OnBadRecord> ON_BAD_RECORD =
      key("source.on-bad-record").enumType(OnBadRecord.class).defaultValue(OnBadRecord.FAIL);

  /** When a child shard may start. */
  public static final ConfigOption<Handoff> HANDOFF =
      key("source.shard.handoff").enumType(Handoff.class).defaultValue(Handoff.ORDERED);

  /**
   * Makes the source emit watermarks: the time up to which each shard has been read, less this. In
   * SQL, {@code SOURCE_WATERMARK()} does so, and the default is then 5 seconds.
   */
  public static final ConfigOption<Duration> WATERMARK_DELAY =
      key("source.watermark.delay").durationType().noDefaultValue();

  /**
   * How often shards and {@link #STREAM_PATTERN} are looked up again; retention, every tenth time.
   */
  public static final ConfigOption<Duration> DISCOVERY_INTERVAL =
      key("source.shard.discovery.interval").durationType().defaultValue(Duration.ofSeconds(30));

  /** Whether shards move between subtasks by their traffic. */
  public static final ConfigOption<Balancing> BALANCING =
      key("source.shard.balancing").enumType(Balancing.class).defaultValue(Balancing.NONE);

  /** The most user records that the whole source emits in a second. */
  public static final ConfigOption<Integer> RATE_LIMIT_RECORDS =
      key("source.rate-limit.records-per-second").intType().noDefaultValue();

  /** The most payload that the whole source emits in a second. */
  public static final ConfigOption<MemorySize> RATE_LIMIT_BYTES =
      key("source.rate-limit.bytes-per-second").memoryType().noDefaultValue();

  /** What one subtask may hold of records that it has not emitted, over all its shards. */
  public static final ConfigOption<MemorySize> BUFFER_SIZE =
      key("source.reader.buffer-size").memoryType().defaultValue(MemorySize.ofMebiBytes(64));

  /** The most records that one poll asks for. */
  public static final ConfigOption<Integer> POLL_RECORDS =
      key("source.shard.get-records.max-record-count").intType().defaultValue(10_000);

  /** The pause after a poll that found the shard caught up and empty. */
  public static final ConfigOption<Duration> EMPTY_POLL_INTERVAL =
      key("source.reader.empty-records-fetch-interval")
          .durationType()
          .defaultValue(Duration.ofMillis(250));

  /** The least pause after a poll that brought records. */
  public static final ConfigOption<Duration> NONEMPTY_POLL_INTERVAL =
      key("source.reader.nonempty-records-fetch-interval")
          .durationType()
          .defaultValue(Duration.ZERO);

  /** How long a denied call is retried, since a new policy takes some seconds to spread. */
  public static final ConfigOption<Duration> DENIED_TIMEOUT =
      key("source.access-denied.timeout").durationType().defaultValue(Duration.ofSeconds(15));

  /** Whether the main metrics also go to the group that Amazon's managed Flink exports. */
  public static final ConfigOption<Boolean> CLOUDWATCH_METRICS =
      key("source.metrics.cloudwatch").booleanType().defaultValue(false);

  /** The region that {@link #STREAM_PATTERN} searches. An ARN names its own. */
  public static final ConfigOption<String> AWS_REGION =
      key("aws.region").stringType().noDefaultValue();

  /** A URL that takes the place of the Kinesis endpoint. */
  public static final ConfigOption<String> AWS_ENDPOINT =
      key("aws.endpoint").stringType().noDefaultValue();

  private KinesisEfoOptions() {}

  /** The values of {@link #READER_TYPE}. A savepoint can switch between them. */
  public enum ReaderType {
    /** Enhanced fan-out: Kinesis pushes records to a registered consumer. */
    EFO,
    /** GetRecords, which needs no consumer but shares the shard's read limits. */
    POLLING
  }

  /** The values of {@link #CONSUMER_LIFECYCLE}. */
  public enum ConsumerLifecycle {
    /** Register it if it is missing, and keep it. */
    PERSISTENT,
    /** Register it if it is missing, and then deregister it on close. */
    JOB_MANAGED,
    /** Never register or deregister it. */
    SELF_MANAGED
  }

  /** The values of {@link #START_POSITION}. */
  public enum StartPosition {
    /** The time at which the source was built. */
    LATEST,
    /** The oldest record that is retained. */
    TRIM_HORIZON,
    /** The first record that arrived at or after {@link #START_TIMESTAMP}. */
    AT_TIMESTAMP
  }

  /** The values of {@link #STOP_POSITION}. */
  public enum StopPosition {
    /** The source is unbounded. */
    NEVER,
    /** The time at which the job first listed a stream. */
    LATEST,
    /** Before the first record that arrived at or after {@link #STOP_TIMESTAMP}. */
    AT_TIMESTAMP
  }

  /** The values of {@link #ON_DATA_LOSS}. */
  public enum OnDataLoss {
    /** Fail the job. */
    FAIL,
    /** Log it, count it and read what is left. */
    WARN
  }

  /** The values of {@link #ON_BAD_RECORD}. */
  public enum OnBadRecord {
    /** Fail the job, naming the record. */
    FAIL,
    /** Count it and read on. */
    SKIP,
    /**
     * In SQL, emit a row with the metadata columns {@code error} and {@code raw-payload}. A
     * DataStream job uses {@link io.kinesisefo.deserializer.DeadLetters} instead.
     */
    EMIT
  }

  /** The values of {@link #BALANCING}. */
  public enum Balancing {
    /** Shards move only to keep their numbers even. */
    NONE,
    /** Shards move from subtasks that get clearly more traffic than others. */
    LOAD
  }

  /** The values of {@link #HANDOFF}. */
  public enum Handoff {
    /** As {@link #ON_CHECKPOINT} in a job with aligned checkpoints, and otherwise at once. */
    ORDERED,
    /** As soon as its parents' records have been emitted. */
    IMMEDIATE,
    /** If a parent ran on another subtask, once a checkpoint covers the parents' ends. */
    ON_CHECKPOINT
  }
}
