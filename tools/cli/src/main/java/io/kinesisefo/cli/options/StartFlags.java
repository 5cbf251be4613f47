package io.kinesisefo.cli.options;

import static io.kinesisefo.KinesisEfoOptions.SHARD_POSITIONS;
import static io.kinesisefo.KinesisEfoOptions.START_POSITION;
import static io.kinesisefo.KinesisEfoOptions.START_TIMESTAMP;
import static java.util.stream.Collectors.joining;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.util.TimeUtils;
import picocli.CommandLine.Option;

/** The flags that say where reading starts. */
public final class StartFlags {
  @Option(
      names = "--start",
      paramLabel = "POSITION",
      description = "latest, trim-horizon, or a time: ISO-8601, epoch seconds, or such as -5m.")
  String start = "";

  @Option(
      names = "--after",
      paramLabel = "STREAM,SHARD,NUMBER[,SUB]",
      description = "Start this shard after this sequence number. May be repeated.")
  List<String> shardPositions = new ArrayList<>();

  public boolean hasStart() {
    return !start.isEmpty();
  }

  public boolean hasShards() {
    return !shardPositions.isEmpty();
  }

  /** Adds the options that they stand for. {@code arns} turns a stream's name into its ARN. */
  public void addTo(Map<String, String> options, UnaryOperator<String> arns) {
    addPosition(options, start, START_POSITION, START_TIMESTAMP);
    addEntries(options, shardPositions, SHARD_POSITIONS, arns);
  }

  /** Adds a list whose entries each begin with a stream. */
  static void addEntries(
      Map<String, String> options,
      List<String> values,
      ConfigOption<?> list,
      UnaryOperator<String> arns) {
    if (!values.isEmpty()) {
      options.put(
          list.key(),
          values.stream()
              .flatMap(value -> Arrays.stream(value.split(";")))
              .filter(entry -> !entry.isBlank())
              .map(entry -> entry.split("(?=,)", 2))
              .map(parts -> arns.apply(parts[0].strip()) + (parts.length > 1 ? parts[1] : ""))
              .collect(joining(";")));
    }
  }

  static void addPosition(
      Map<String, String> options, String value, ConfigOption<?> kind, ConfigOption<?> time) {
    if (value.matches("[A-Za-z_-]+")) {
      options.put(kind.key(), value.toUpperCase(Locale.ROOT).replace('-', '_'));
    } else if (!value.isEmpty()) {
      options.put(kind.key(), "AT_TIMESTAMP");
      options.put(time.key(), value.startsWith("-") ? ago(value) : value);
    }
  }

  private static String ago(String value) {
    // Flink takes a bare number for milliseconds, which nobody means here.
    if (!value.matches("-\\d{1,6} ?(s|sec|m|min|h|d)")) {
      throw new IllegalArgumentException(
          "'" + value + "' is no time. Write a time before now as -30s, -5m, -2h or -1d.");
    }
    return Instant.now().minus(TimeUtils.parseDuration(value.substring(1))).toString();
  }
}
