package io.kinesisefo.upgrade;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assumptions.assumeThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.kinesisefo.emulator.KinesisEmulator;
import io.kinesisefo.state.FieldReader;
import io.kinesisefo.testing.ClusterTest;
import io.kinesisefo.testing.Job;
import io.kinesisefo.testing.Sources;
import io.kinesisefo.testing.Traffic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.runtime.util.EnvironmentInformation;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Restores the committed savepoints of every format, which Flink 1.20 wrote at parallelism 2. The
 * jobs start at LATEST, so whatever they read of the past they have from the savepoint.
 */
class FixturesITCase extends ClusterTest {
  static Stream<Path> formats() {
    return Stream.of(Fixture.ROOT.toFile().list())
        .filter(name -> name.matches("\\d+"))
        .sorted()
        .map(name -> Fixture.ROOT.resolve(name).resolve("flink-1.20"));
  }

  static Stream<Arguments> restores() {
    return formats()
        .flatMap(
            format ->
                Stream.of(Fixture.values())
                    .filter(fixture -> fixture != Fixture.SQL)
                    .filter(fixture -> Files.exists(format.resolve(fixture.directory())))
                    .flatMap(
                        fixture ->
                            Stream.of(
                                arguments(format, fixture, "POLLING", 1),
                                arguments(format, fixture, "EFO", 3))));
  }

  @Test
  void theCurrentFormatHasEveryFixtureFreeOfLocalPaths() throws IOException {
    for (Fixture fixture : Fixture.values()) {
      Path file = Path.of(FieldReader.VERSION + "/flink-1.20", fixture.directory(), "_metadata");
      assertThat(Fixture.ROOT.resolve(file)).as("run tools/build/savepoints").exists();
      assertThat(Files.readString(Fixture.ROOT.resolve(file), ISO_8859_1))
          .doesNotContainPattern("file:/+[^_/]");
    }
  }

  @ParameterizedTest
  @MethodSource("restores")
  @Execution(ExecutionMode.CONCURRENT)
  void readsExactlyTheRest(
      Path format, Fixture fixture, String type, int subtasks, KinesisEmulator emulator)
      throws Exception {
    History history = new History(emulator);
    List<String> options = new ArrayList<>(fixture.rebuild(history));
    options.add("source.reader.type=" + type);
    options.add("source.init.position=");
    options.add("source.shard.handoff=ON_CHECKPOINT");
    if (fixture != Fixture.REPLAY) {
      history.streams.forEach(stream -> history.write(stream, 20));
    }
    emulator.shiftClock(Duration.ofMinutes(1));

    try (Job job =
        new Job(Sources.of(emulator, history.streams.get(0), options.toArray(String[]::new)))
            .parallelism(subtasks)
            .from(location(format, fixture))
            .start()) {
      if (fixture == Fixture.REPLAY) {
        job.awaitEnd();
      }
      job.await(() -> job.read().size() >= history.expected.size());
      assertThat(Traffic.byKey(job.read())).isEqualTo(Traffic.byKey(history.expected));
    }
  }

  /** Flink 1.20 cannot open these, so the build runs this again on Flink 2.x. */
  @ParameterizedTest
  @CsvSource({
    "100, UNACKNOWLEDGED_END",
    "101, UNACKNOWLEDGED_END",
    "101, HALF_DONE_MOVE",
    "102, UNACKNOWLEDGED_END",
    "102, HALF_DONE_MOVE"
  })
  void restoresFromFlink2(String format, Fixture fixture, KinesisEmulator emulator)
      throws Exception {
    assumeThat(EnvironmentInformation.getVersion()).doesNotStartWith("1.");

    readsExactlyTheRest(Fixture.ROOT.resolve(format + "/flink-2.3"), fixture, "EFO", 3, emulator);
  }

  @ParameterizedTest
  @MethodSource("formats")
  void aSqlJobReadsExactlyTheRest(Path format, KinesisEmulator emulator) {
    History history = new History(emulator);
    Fixture.SQL.rebuild(history);
    history.expected.clear();
    history.write(history.streams.get(0), 20);
    emulator.shiftClock(Duration.ofMinutes(1));

    try (SqlJob job =
        new SqlJob(
            Sources.options(emulator, history.streams.get(0), "source.init.position="),
            Map.of(
                "parallelism.default",
                "3",
                "execution.state-recovery.path",
                location(format, Fixture.SQL)))) {
      assertThat(job.await(20)).containsExactlyInAnyOrderElementsOf(history.expected);
    }
  }

  private static String location(Path format, Fixture fixture) {
    return format.resolve(fixture.directory()).toUri().toString();
  }
}
