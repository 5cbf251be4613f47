package io.kinesisefo.cli.options;

import static io.kinesisefo.KinesisEfoOptions.AWS_ENDPOINT;
import static io.kinesisefo.KinesisEfoOptions.AWS_REGION;
import static io.kinesisefo.KinesisEfoOptions.READER_TYPE;
import static io.kinesisefo.KinesisEfoOptions.STREAM_ARN;
import static io.kinesisefo.KinesisEfoOptions.STREAM_PATTERN;

import io.kinesisefo.cli.flink.Endpoints;
import io.kinesisefo.config.SourceConfig;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import picocli.CommandLine.Option;

/** The flags that name streams and say how to reach them. */
public final class StreamFlags {
  @Option(
      names = {"--stream", "--stream-arn"},
      paramLabel = "STREAM",
      description = "A stream's ARN, or its name in --region. May be repeated.")
  List<String> streams = new ArrayList<>();

  @Option(
      names = "--stream-pattern",
      paramLabel = "REGEX",
      description = "Every stream in --region whose whole name matches.")
  String pattern = "";

  @Option(names = "--region", paramLabel = "REGION", description = "For a name or a pattern.")
  String region = "";

  @Option(
      names = "--endpoint",
      paramLabel = "URL",
      description = "Talk to this server instead of AWS, such as the emulator.")
  String endpoint = "";

  @Option(
      names = {"-o", "--option"},
      paramLabel = "KEY=VALUE",
      description = "Any option of the source. It wins over the flags. May be repeated.")
  Map<String, String> others = new LinkedHashMap<>();

  private final Map<String, String> arnsByName = new HashMap<>();

  /** The source's options: those given, the streams, and then whatever {@code -o} sets. */
  public Map<String, String> toSourceOptions(
      Map<String, String> given, Map<String, String> environment) {
    Map<String, String> options = new TreeMap<>(given);
    StartFlags.addEntries(options, streams, STREAM_ARN, name -> arnOf(name, environment));
    options.put(STREAM_PATTERN.key(), pattern);
    return completed(options, environment);
  }

  /** The options that a table has beside the source's, to unwrap and split payloads. */
  Map<String, String> payloadOptions() {
    Map<String, String> options = new TreeMap<>(others);
    options.keySet().removeIf(key -> !isForPayloads(key));
    return options;
  }

  private static boolean isForPayloads(String key) {
    return key.matches("payload\\.(wrapper|split|max-inflated-size)|csv\\..*");
  }

  /** Asks Kinesis for the ARN of a name. Anything else is left for the source to judge. */
  String arnOf(String stream, Map<String, String> environment) {
    if (!stream.matches("[\\w.-]{1,128}")) {
      return stream;
    }
    Map<String, String> options = completed(new TreeMap<>(), environment);
    options.keySet().removeIf(key -> !key.startsWith("aws."));
    if (!options.containsKey(AWS_REGION.key())) {
      throw new IllegalArgumentException(
          "Give --region with the name '"
              + stream
              + "', or write arn:aws:kinesis:REGION:ACCOUNT:stream/NAME.");
    }
    options.put(STREAM_PATTERN.key(), ".*");
    options.put(READER_TYPE.key(), "POLLING");
    return arnsByName.computeIfAbsent(
        stream,
        name -> {
          try (Lookups kinesis = new Lookups(SourceConfig.parse(options))) {
            return kinesis.arnOf(name);
          }
        });
  }

  private Map<String, String> completed(
      Map<String, String> options, Map<String, String> environment) {
    options.put(AWS_REGION.key(), region);
    options.put(AWS_ENDPOINT.key(), endpoint);
    options.values().removeIf(String::isEmpty);
    for (String key : others.keySet()) {
      // The source ignores such keys, since it may be given a whole job's configuration.
      if (!key.matches("(source|stream|aws|retry-strategy|scan)\\..*") && !isForPayloads(key)) {
        throw new IllegalArgumentException(
            "Unknown option '"
                + key
                + "'. Keys begin with source., stream. or aws., or are payload.wrapper or payload.split.");
      }
    }
    options.putAll(others);
    options.keySet().removeIf(StreamFlags::isForPayloads);
    Endpoints.addDummyCredentialsIfLocal(options, environment);
    return options;
  }
}
