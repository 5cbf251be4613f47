package io.kinesisefo.config;

import static org.apache.flink.configuration.ConfigOptions.key;
import static org.apache.flink.util.Preconditions.checkArgument;

import io.kinesisefo.config.keys.OptionValues;
import io.kinesisefo.deserializer.CloudWatchLogsDeserializer;
import io.kinesisefo.deserializer.CsvSplitter;
import io.kinesisefo.deserializer.GlueDeserializer;
import io.kinesisefo.deserializer.GzipDeserializer;
import io.kinesisefo.deserializer.JsonSplitter;
import io.kinesisefo.deserializer.KinesisDeserializer;
import io.kinesisefo.deserializer.LineSplitter;
import io.kinesisefo.deserializer.ZlibDeserializer;
import java.util.Map;
import java.util.Set;
import org.apache.commons.text.StringEscapeUtils;
import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.MemorySize;

/**
 * The {@code payload.*} options of a table or of the command line: {@code new
 * PayloadOptions(options).around(deserializer)}.
 */
@Internal
public final class PayloadOptions {
  public static final ConfigOption<String> WRAPPER =
      key("payload.wrapper").stringType().noDefaultValue();
  public static final ConfigOption<String> SPLIT =
      key("payload.split").stringType().noDefaultValue();
  public static final ConfigOption<MemorySize> MAX_INFLATED_SIZE =
      key("payload.max-inflated-size")
          .memoryType()
          .defaultValue(GzipDeserializer.DEFAULT_MAX_INFLATED_SIZE);

  private static final Set<String> JSON_FORMATS =
      Set.of("json", "debezium-json", "canal-json", "maxwell-json", "ogg-json");

  /** The values of {@code payload.wrapper}. */
  public enum Wrapping {
    NONE,
    GZIP,
    ZLIB,
    GLUE,
    CLOUDWATCH_LOGS
  }

  private enum Split {
    JSON,
    CSV,
    LINES,
    NONE
  }

  public final Wrapping wrapping;
  private final Split split;
  private final MemorySize cap;
  private final Configuration options;

  /**
   * Also reads {@code format} and {@code csv.*}, if they are there, and ignores all other keys.
   *
   * @throws IllegalArgumentException naming the option that is wrong
   */
  public PayloadOptions(Map<String, String> all) {
    options = Configuration.fromMap(all);
    String format = all.getOrDefault("format", "");
    OptionValues values = new OptionValues(all);
    wrapping = values.choice(withDefault(WRAPPER, Wrapping.NONE));
    Split usual = format.equals("csv") ? Split.CSV : Split.NONE;
    split = values.choice(withDefault(SPLIT, JSON_FORMATS.contains(format) ? Split.JSON : usual));
    checkArgument(values.problems().isEmpty(), String.join(" ", values.problems()));
    cap = options.get(MAX_INFLATED_SIZE);
    checkArgument(
        wrapping != Wrapping.GLUE || !format.contains("avro"),
        "Avro needs its writer's schema, and the wrapper GLUE asks no registry. Remove "
            + "payload.wrapper, and use Glue's own format, from flink-avro-glue-schema-registry.");
  }

  /** Unwraps each payload, splits it, and gives the pieces to this deserializer. */
  public <T> KinesisDeserializer<T> around(KinesisDeserializer<T> deserializer) {
    KinesisDeserializer<T> inner = splitting(deserializer);
    switch (wrapping) {
      case GZIP:
        return GzipDeserializer.around(inner).withMaxInflatedSize(cap);
      case ZLIB:
        return ZlibDeserializer.around(inner).withMaxInflatedSize(cap);
      case GLUE:
        return GlueDeserializer.around(inner).withMaxInflatedSize(cap);
      case CLOUDWATCH_LOGS:
        return CloudWatchLogsDeserializer.around(inner).withMaxInflatedSize(cap);
      default:
        return inner;
    }
  }

  private <T> KinesisDeserializer<T> splitting(KinesisDeserializer<T> inner) {
    switch (split) {
      case JSON:
        return JsonSplitter.around(inner);
      case CSV:
        return csv(inner);
      case LINES:
        return LineSplitter.around(inner);
      default:
        return inner;
    }
  }

  /** Flink's format reads escapes in the delimiter in the same way. */
  private <T> KinesisDeserializer<T> csv(KinesisDeserializer<T> inner) {
    String delimiter = options.getString("csv.field-delimiter", ",");
    CsvSplitter<T> rows =
        CsvSplitter.around(inner)
            .withFieldDelimiter(StringEscapeUtils.unescapeJava(delimiter).charAt(0))
            .withQuoteCharacter(options.getString("csv.quote-character", "\"").charAt(0));
    String escape = options.getString("csv.escape-character", "");
    if (!escape.isEmpty()) {
      rows = rows.withEscapeCharacter(escape.charAt(0));
    }
    if (isOn("csv.disable-quote-character")) {
      rows = rows.withoutQuoteCharacter();
    }
    return isOn("csv.allow-comments") ? rows.withComments() : rows;
  }

  private boolean isOn(String key) {
    return options.get(key(key).booleanType().defaultValue(false));
  }

  private static <E extends Enum<E>> ConfigOption<E> withDefault(ConfigOption<?> option, E value) {
    return key(option.key()).enumType(value.getDeclaringClass()).defaultValue(value);
  }
}
