package io.kinesisefo.config.keys;

import static io.kinesisefo.KinesisEfoOptions.CONSUMER_LIFECYCLE;

import io.kinesisefo.config.aws.AwsOptions;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.util.TimeUtils;

/** Words the validated options for the log. */
@Internal
public final class EffectiveOptions {
  /** A list of streams or positions can have thousands of entries. */
  private static final int LONGEST_VALUE = 500;

  private EffectiveOptions() {}

  /** The options that are set, and then the defaults of the others. It has no secret. */
  public static String describe(OptionValues values, Map<String, String> awsOptions) {
    Map<String, String> set = new TreeMap<>();
    Map<String, String> defaults = new TreeMap<>();
    Map<String, String> written = values.withPrefix("");
    for (ConfigOption<?> option : OptionKeys.OPTIONS) {
      String text = written.get(option.key());
      if (text != null && !option.key().startsWith("aws.")) {
        set.put(option.key(), shortened(text));
      } else if (option.hasDefaultValue() && !option.equals(CONSUMER_LIFECYCLE)) {
        // The lifecycle's default depends on the job, so it is logged with the consumer.
        Object value = option.defaultValue();
        defaults.put(
            option.key(),
            value instanceof Duration
                ? TimeUtils.formatWithHighestUnit((Duration) value)
                : value.toString());
      }
    }
    AwsOptions aws = new AwsOptions(awsOptions);
    awsOptions.forEach((key, value) -> set.put(key, harmlessPart(aws, key, value)));
    set.put(AwsOptions.PROVIDER, aws.provider(AwsOptions.PROVIDER).name());
    defaults.keySet().removeAll(set.keySet());
    return "Options: " + set + ". Defaults: " + defaults + ".";
  }

  /** A secret can be pasted under any of these keys, so only what has a known form is shown. */
  private static String harmlessPart(AwsOptions aws, String key, String value) {
    if (key.equals(AwsOptions.ENDPOINT)) {
      URI endpoint = URI.create(value);
      return endpoint.getScheme() + "://" + endpoint.getAuthority();
    }
    if (key.equals(AwsOptions.PROXY)) {
      return Objects.toString(aws.proxy(), "NONE");
    }
    boolean harmless =
        (key.equals(AwsOptions.REGION) && value.matches("[a-z]+(-[a-z]+)+-\\d+"))
            || (key.endsWith(AwsOptions.ROLE_ARN) && value.matches("arn:[^:]+:iam::\\d+:role/\\S+"))
            || value.matches("(?i)true|false|HTTP2|HTTP1_1");
    return harmless ? value : "******";
  }

  private static String shortened(String value) {
    String line = value.replaceAll("\\s+", " ");
    return line.length() <= LONGEST_VALUE
        ? line
        : line.substring(0, LONGEST_VALUE) + "... (" + line.length() + " characters)";
  }
}
