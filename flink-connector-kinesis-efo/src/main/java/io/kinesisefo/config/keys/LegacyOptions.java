package io.kinesisefo.config.keys;

import static io.kinesisefo.KinesisEfoOptions.AWS_REGION;
import static io.kinesisefo.KinesisEfoOptions.CONSUMER_ARN;
import static io.kinesisefo.KinesisEfoOptions.CONSUMER_LIFECYCLE;
import static io.kinesisefo.KinesisEfoOptions.CONSUMER_NAME;
import static io.kinesisefo.KinesisEfoOptions.EMPTY_POLL_INTERVAL;
import static io.kinesisefo.KinesisEfoOptions.NONEMPTY_POLL_INTERVAL;
import static io.kinesisefo.KinesisEfoOptions.READER_TYPE;
import static io.kinesisefo.KinesisEfoOptions.REPLAY_RANGES;
import static io.kinesisefo.KinesisEfoOptions.START_POSITION;
import static io.kinesisefo.KinesisEfoOptions.START_TIMESTAMP;
import static io.kinesisefo.KinesisEfoOptions.STREAM_ARN;
import static io.kinesisefo.KinesisEfoOptions.STREAM_PATTERN;

import io.kinesisefo.config.aws.AwsOptions;
import io.kinesisefo.split.Arn;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.configuration.ConfigOption;

/** Translates the legacy consumer's options as a whole, as some only have a meaning together. */
final class LegacyOptions {
  private final Map<String, String> others;
  private final Map<String, String> translated = new TreeMap<>();
  private final Map<String, String> proxy = new TreeMap<>();

  private LegacyOptions(Map<String, String> others) {
    this.others = others;
  }

  /**
   * The options to add, so that the source does what the legacy ones asked for. They hold no
   * secret.
   *
   * @param others the options that stay, and that win
   */
  static Map<String, String> translate(Map<String, String> legacy, Map<String, String> others) {
    LegacyOptions options = new LegacyOptions(others);
    if (!legacy.isEmpty()) {
      legacy.forEach(options::add);
      options.settleStart();
      options.settleStream();
      options.settleConsumer();
      options.settleProxy();
      options.translated.keySet().removeAll(others.keySet());
    }
    return options.translated;
  }

  /** A valid value in place of an ARN whose account, or region too, the user has to fill in. */
  static String withoutPlaceholders(String value) {
    return value.replace(":REGION:", ":us-east-1:").replace(":ACCOUNT:", ":000000000000:");
  }

  private void add(String key, String written) {
    LegacyKey legacy = LegacyKey.of(key);
    if (legacy == null || legacy.replacement == null) {
      return;
    }
    String value = legacy.conversion.apply(OptionValues.trim(written));
    if (legacy.replacement.equals(AwsOptions.PROXY)) {
      proxy.put(key.strip().toLowerCase(Locale.ROOT).replaceFirst(".*proxy", ""), value);
    } else if (legacy.replacement.equals(CONSUMER_ARN.key())) {
      translated.merge(legacy.replacement, value, (first, next) -> first + ";" + next);
    } else {
      translated.putIfAbsent(legacy.replacement, value);
    }
    if (legacy.replacement.equals(NONEMPTY_POLL_INTERVAL.key())) {
      translated.putIfAbsent(EMPTY_POLL_INTERVAL.key(), value); // It paused after every poll.
    }
  }

  /** The legacy consumer ignored a timestamp that it was not to start at. */
  private void settleStart() {
    if (!valueOf(START_POSITION).equalsIgnoreCase("AT_TIMESTAMP")) {
      translated.remove(START_TIMESTAMP.key());
    }
  }

  private void settleStream() {
    String name = translated.remove(STREAM_ARN.key());
    if (name == null || has(STREAM_PATTERN) || has(REPLAY_RANGES)) {
      return;
    }
    String region = has(AWS_REGION) ? valueOf(AWS_REGION).toLowerCase(Locale.ROOT) : "";
    String partition =
        region.startsWith("cn-") ? "-cn" : region.startsWith("us-gov-") ? "-us-gov" : "";
    String arn =
        String.format(
            "arn:aws%s:kinesis:%s:ACCOUNT:stream/%s",
            partition, region.matches("[a-z-]+-\\d+") ? region : "REGION", name);
    for (String consumer : valueOf(CONSUMER_ARN).split(";", -1)) {
      if (Arn.isConsumer(consumer) && Arn.of(consumer).streamName().equals(name)) {
        arn = Arn.of(consumer).streamArn();
      }
    }
    translated.put(STREAM_ARN.key(), name.startsWith("arn:") ? name : arn);
  }

  /** The legacy consumer polled by default, and used consumers' ARNs only if it registered none. */
  private void settleConsumer() {
    if (!others.containsKey(CONSUMER_NAME.key()) && !others.containsKey(CONSUMER_ARN.key())) {
      translated.putIfAbsent(READER_TYPE.key(), "POLLING");
    }
    if (has(CONSUMER_NAME) && has(CONSUMER_ARN)) {
      boolean byArn = valueOf(CONSUMER_LIFECYCLE).equals("SELF_MANAGED");
      translated.remove(byArn ? CONSUMER_NAME.key() : CONSUMER_ARN.key());
    }
  }

  private void settleProxy() {
    if (!proxy.isEmpty()) {
      String host = proxy.getOrDefault("host", "");
      String port = proxy.getOrDefault("port", "");
      translated.put(
          AwsOptions.PROXY,
          (proxy.containsKey("username") ? "http://USER@" : "http://")
              + (host.matches("[\\w.-]+") ? host : "HOST")
              + (port.matches("\\d{1,5}") ? ":" + port : ":80"));
    }
  }

  private boolean has(ConfigOption<?> option) {
    return others.containsKey(option.key()) || translated.containsKey(option.key());
  }

  private String valueOf(ConfigOption<?> option) {
    return OptionValues.trim(
        others.getOrDefault(option.key(), translated.getOrDefault(option.key(), "")));
  }
}
