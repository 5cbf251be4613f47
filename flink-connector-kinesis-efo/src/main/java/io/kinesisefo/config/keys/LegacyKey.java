package io.kinesisefo.config.keys;

import static io.kinesisefo.KinesisEfoOptions.CONSUMER_ARN;
import static io.kinesisefo.KinesisEfoOptions.CONSUMER_LIFECYCLE;
import static io.kinesisefo.KinesisEfoOptions.CONSUMER_NAME;
import static io.kinesisefo.KinesisEfoOptions.DEREGISTER_TIMEOUT;
import static io.kinesisefo.KinesisEfoOptions.DISCOVERY_INTERVAL;
import static io.kinesisefo.KinesisEfoOptions.NONEMPTY_POLL_INTERVAL;
import static io.kinesisefo.KinesisEfoOptions.POLL_RECORDS;
import static io.kinesisefo.KinesisEfoOptions.READER_TYPE;
import static io.kinesisefo.KinesisEfoOptions.STALL_TIMEOUT;
import static io.kinesisefo.KinesisEfoOptions.START_POSITION;
import static io.kinesisefo.KinesisEfoOptions.START_TIMESTAMP;
import static io.kinesisefo.KinesisEfoOptions.STREAM_ARN;
import static io.kinesisefo.KinesisEfoOptions.TIMESTAMP_FORMAT;
import static java.util.function.UnaryOperator.identity;

import io.kinesisefo.config.aws.AwsOptions;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A key of {@code FlinkKinesisConsumer}, and what takes its place. */
final class LegacyKey {
  /** Stands in a message for a value that may be a secret. */
  static final String WITHHELD = "ITS VALUE";

  /**
   * DataStream puts "flink." before a name and SQL "scan.". A property group of Amazon's managed
   * Flink has either or neither, and a job that flattens the groups puts a group's name in front.
   */
  private static final String PREFIX = "((.+\\.)?(flink|scan)\\.)?";

  private static final Map<String, String> LIFECYCLES =
      Map.of("LAZY", "JOB_MANAGED", "EAGER", "PERSISTENT", "NONE", "SELF_MANAGED");

  private static final String RETRIES = "This source retries whatever can pass: remove it.";
  private static final String UNKNOWN = "This source has no such setting: remove it.";

  /** The first that matches counts. Names are regular expressions, and ^ rules out a prefix. */
  private static final List<LegacyKey> ALL =
      List.of(
          replaced("^stream(\\.name)?", STREAM_ARN.key(), identity()),
          replaced("stream.initpos", START_POSITION.key(), identity()),
          replaced("stream.initpos.timestamp", START_TIMESTAMP.key(), identity()),
          replaced("stream.initpos.timestamp.format", TIMESTAMP_FORMAT.key(), identity()),
          replaced("stream.recordpublisher", READER_TYPE.key(), identity()),
          replaced("stream.efo.consumername", CONSUMER_NAME.key(), identity()),
          replaced("stream.efo.consumerarn.*", CONSUMER_ARN.key(), identity()),
          replaced("stream.efo.registration", CONSUMER_LIFECYCLE.key(), LegacyKey::lifecycle),
          replaced("stream.deregisterstreamconsumer.timeout", DEREGISTER_TIMEOUT.key(), unit("s")),
          replaced("shard.subscribetoshard.timeout", STALL_TIMEOUT.key(), unit("s")),
          replaced("stream.efo.http-client.read-timeout", STALL_TIMEOUT.key(), unit("ms")),
          replaced("shard.discovery.intervalmillis", DISCOVERY_INTERVAL.key(), unit("ms")),
          replaced("shard.getrecords.maxrecordcount", POLL_RECORDS.key(), identity()),
          replaced("shard.getrecords.intervalmillis", NONEMPTY_POLL_INTERVAL.key(), unit("ms")),
          replaced("aws.clientconfig.proxy(host|port|username)", AwsOptions.PROXY, identity()),
          replaced("aws.clientconfig.proxypassword", AwsOptions.PROXY_PASSWORD, any -> WITHHELD),
          replaced("aws.clientconfig.useragent(prefix)?", AwsOptions.USER_AGENT, identity()),
          advised("aws.clientconfig.nonproxyhosts", "Use http.nonProxyHosts or NO_PROXY instead."),
          advised("aws.clientconfig.\\w*timeout", "Use " + STALL_TIMEOUT.key() + ", or remove it."),
          advised(
              "shard.idle.interval",
              "Use WatermarkStrategy.withIdleness instead, or scan.watermark.idle-timeout in SQL."),
          advised(
              "watermark.(sync|lookahead)\\..*",
              "Use WatermarkStrategy.withWatermarkAlignment instead, or scan.watermark.alignment.* in SQL."),
          advised("(stream|shard|list)\\.\\w+.(maxretries|backoff.\\w+)", RETRIES),
          advised("stream.registerstreamconsumer.timeout|shard.consumer.error.*", RETRIES),
          advised("stream.efo.http-client.*", "This source opens what it needs: remove it."),
          advised("shard.adaptivereads", "This source paces its polls by itself: remove it."),
          advised("^shard-assigner", "This source spreads the shards by itself: remove it."),
          advised("aws.clientconfig.*|^(flink|scan)\\.(stream|shard|list.shards)\\..*", UNKNOWN));

  /** The key that takes its place, if one does. */
  final @Nullable String replacement;

  /** Gives the value as the replacement takes it. */
  final UnaryOperator<String> conversion;

  final String advice;
  private final Pattern spellings;

  private LegacyKey(
      String name, @Nullable String replacement, UnaryOperator<String> conversion, String advice) {
    this.spellings = Pattern.compile(PREFIX + "(" + name + ")", Pattern.CASE_INSENSITIVE);
    this.replacement = replacement;
    this.conversion = conversion;
    this.advice = advice;
  }

  /** Null for a key that is not the legacy consumer's. */
  static @Nullable LegacyKey of(String key) {
    String name = key.strip();
    return ALL.stream()
        .filter(row -> row.spellings.matcher(name).matches())
        .findFirst()
        .orElse(null);
  }

  private static LegacyKey replaced(String name, String key, UnaryOperator<String> conversion) {
    return new LegacyKey(name, key, conversion, "Use " + key + " instead.");
  }

  private static LegacyKey advised(String name, String advice) {
    return new LegacyKey(name, null, identity(), advice);
  }

  private static String lifecycle(String registration) {
    return LIFECYCLES.getOrDefault(registration.toUpperCase(Locale.ROOT), registration);
  }

  /** The legacy consumer took bare numbers. */
  private static UnaryOperator<String> unit(String unit) {
    return value -> value.matches("\\d+") ? value + " " + unit : value;
  }
}
