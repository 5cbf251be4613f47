package io.kinesisefo.cli.options;

import static io.kinesisefo.KinesisEfoOptions.CONSUMER_NAME;
import static io.kinesisefo.KinesisEfoOptions.READER_TYPE;
import static io.kinesisefo.KinesisEfoOptions.REPLAY_RANGES;
import static io.kinesisefo.KinesisEfoOptions.STOP_POSITION;
import static io.kinesisefo.KinesisEfoOptions.STOP_TIMESTAMP;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags that say what to read, and the source options that they stand for. */
public final class SourceFlags {
  @Mixin StreamFlags streams = new StreamFlags();
  @Mixin StartFlags start = new StartFlags();

  @Option(
      names = "--stop",
      paramLabel = "POSITION",
      description = "never (the default), latest, or a time.")
  String stop = "";

  @Option(
      names = "--replay",
      paramLabel = "STREAM,SHARD,FROM,TO",
      description = "Read exactly these records, both ends included. May be repeated.")
  List<String> replayRanges = new ArrayList<>();

  @Option(
      names = "--polling",
      description = "Use GetRecords: no consumer, but it shares each shard's read limits.")
  boolean polling;

  public Map<String, String> payloadOptions() {
    return streams.payloadOptions();
  }

  /**
   * The source's options.
   *
   * @param consumer the value of the command's own {@code --consumer}; empty if there is none
   */
  public Map<String, String> toSourceOptions(String consumer, Map<String, String> environment) {
    Map<String, String> options = new TreeMap<>();
    UnaryOperator<String> arns = name -> streams.arnOf(name, environment);
    options.put(READER_TYPE.key(), polling ? "POLLING" : "");
    options.put(CONSUMER_NAME.key(), consumer);
    start.addTo(options, arns);
    StartFlags.addPosition(options, stop, STOP_POSITION, STOP_TIMESTAMP);
    StartFlags.addEntries(options, replayRanges, REPLAY_RANGES, arns);
    return streams.toSourceOptions(options, environment);
  }
}
