package io.kinesisefo.cli.seek;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;

import io.kinesisefo.KinesisEfoOptions;
import io.kinesisefo.cli.options.StartFlags;
import io.kinesisefo.cli.positions.MissingFacts;
import io.kinesisefo.cli.positions.SourcePositions;
import io.kinesisefo.cli.savepoint.Savepoint;
import io.kinesisefo.cli.savepoint.SavepointCopy;
import io.kinesisefo.cli.savepoint.StoredOperator;
import io.kinesisefo.config.SourceConfig;
import io.kinesisefo.enumerator.EnumeratorState;
import io.kinesisefo.enumerator.graph.StreamState;
import io.kinesisefo.split.Arn;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code kinesis-efo seek}. */
@Command(
    name = "seek",
    sortOptions = false,
    description = "Copy a savepoint with other positions, and all other state as it was.",
    footer = {
      "%nExamples:",
      "  kinesis-efo seek SAVEPOINT OUTPUT --skip orders,shardId-000000000003,NUMBER",
      "  kinesis-efo seek SAVEPOINT OUTPUT --start -1h",
    })
public final class SeekCommand implements Callable<Integer> {
  @SuppressWarnings("NullAway.Init") // Set by picocli.
  @Spec
  CommandSpec spec;

  @Parameters(
      index = "0",
      paramLabel = "SAVEPOINT",
      description = "A local savepoint or checkpoint, or a job's directory of checkpoints.")
  String input = "";

  @Parameters(index = "1", paramLabel = "OUTPUT", description = "A new directory for the copy.")
  String output = "";

  @Option(
      names = "--skip",
      paramLabel = "STREAM,SHARD,NUMBER[,SUB]",
      description = "Leave out this one record, and keep the shard's position. May be repeated.")
  List<String> skips = new ArrayList<>();

  @Mixin StartFlags flags = new StartFlags();

  @Option(
      names = "--source",
      paramLabel = "UID",
      description = "Only the source with this uid or operator id.")
  @Nullable String source;

  private final long nowMillis = Instant.now().toEpochMilli();
  private final List<String> report = new ArrayList<>();

  @Override
  public Integer call() throws IOException {
    if (!flags.hasStart() && !flags.hasShards() && skips.isEmpty()) {
      throw new ParameterException(spec.commandLine(), "Give --skip, --after or --start.");
    }
    Savepoint savepoint = Savepoint.read(input);
    savepoint.choice().ifPresent(spec.commandLine().getErr()::println);
    List<SourcePositions> sources = SourcePositions.read(savepoint, source, new MissingFacts());
    SourceConfig wanted;
    List<Skip> unwanted;
    try {
      wanted = parse(sources);
      unwanted =
          skips.stream()
              .map(text -> new Skip(text, stream -> arnOf(stream, sources)))
              .collect(toList());
    } catch (IllegalArgumentException e) {
      throw new ParameterException(spec.commandLine(), String.valueOf(e.getMessage()), e);
    }
    Set<String> namedStreams = new TreeSet<>(wanted.shardPositions.keySet());
    unwanted.forEach(skip -> namedStreams.add(skip.streamArn));
    SavepointCopy copy = new SavepointCopy(savepoint);
    for (StoredOperator operator : savepoint.operators) {
      for (SourcePositions each : sources) {
        boolean named = !Collections.disjoint(each.streams.keySet(), namedStreams);
        if (each.operatorId.equals(operator.id) && (named || flags.hasStart())) {
          copy.replaceSourceState(operator, seek(each, wanted, unwanted));
        }
      }
    }
    copy.writeTo(output);
    PrintWriter out = spec.commandLine().getOut();
    report.forEach(out::println);
    out.println("Wrote " + output + ". Restore the job from it, with the same uids.");
    out.flush();
    return ExitCode.OK;
  }

  /** The flags stand for the source's options, so the source parses them. */
  private SourceConfig parse(List<SourcePositions> sources) {
    Set<String> arns = new TreeSet<>();
    sources.forEach(each -> arns.addAll(each.streams.keySet()));
    arns.removeIf(arn -> !Arn.isStream(arn));
    if (arns.isEmpty()) {
      throw new IllegalArgumentException(
          "The savepoint names no stream by its ARN. Let the job run on this source first.");
    }
    Map<String, String> options = new TreeMap<>();
    options.put(KinesisEfoOptions.STREAM_ARN.key(), String.join(";", arns));
    options.put(KinesisEfoOptions.READER_TYPE.key(), "POLLING");
    flags.addTo(options, stream -> arnOf(stream, sources));
    SourceConfig config = SourceConfig.parse(options);
    if (!config.finishedShards.isEmpty()) {
      throw new IllegalArgumentException("--after needs a position, not FINISHED.");
    }
    return config;
  }

  /** Two sources of one stream stand at different places, so one position cannot suit both. */
  private static String arnOf(String nameOrArn, List<SourcePositions> sources) {
    List<String> found =
        sources.stream()
            .flatMap(each -> each.streams.keySet().stream())
            .filter(arn -> arn.equals(nameOrArn) || arn.endsWith(":stream/" + nameOrArn))
            .collect(toList());
    if (found.size() != 1) {
      throw new IllegalArgumentException(
          (found.isEmpty()
                  ? "No source reads " + nameOrArn + ". The savepoint has:"
                  : nameOrArn + " is read more than once. Give its ARN, or --source:")
              + SourcePositions.describe(sources));
    }
    return found.get(0);
  }

  private EnumeratorState seek(
      SourcePositions positions, SourceConfig wanted, List<Skip> unwanted) {
    EnumeratorState state = positions.enumerator;
    if (state == null) {
      throw new IllegalArgumentException(
          ("Source " + positions + " has the state of one of Apache's connectors. Move the job to ")
              + "this source and take a savepoint, or choose another source with --source.");
    }
    if (state.discovery().replayDigest != null) {
      throw new IllegalArgumentException(
          "Source " + positions + " is a replay. Change its ranges, and start it without state.");
    }
    report.add("Source " + positions + "\n");
    List<StreamState> streams = new ArrayList<>();
    for (StreamState stream : state.streams()) {
      StreamSeek seek = new StreamSeek(stream, requireNonNull(positions.streams.get(stream.arn())));
      if (flags.hasStart()) {
        boolean latest = wanted.startMillis == SourceConfig.LATEST;
        seek.startAt(latest ? nowMillis : wanted.startMillis, nowMillis);
      }
      wanted.shardPositions.getOrDefault(stream.arn(), Map.of()).forEach(seek::move);
      unwanted.stream()
          .filter(skip -> skip.streamArn.equals(stream.arn()))
          .forEach(skip -> seek.skip(skip.shardId, skip.record));
      streams.add(seek.result());
      report.add(seek.report());
    }
    return new EnumeratorState(state.discovery(), streams);
  }
}
