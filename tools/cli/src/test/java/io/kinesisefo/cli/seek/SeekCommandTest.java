package io.kinesisefo.cli.seek;

import static org.assertj.core.api.Assertions.assertThat;

import io.kinesisefo.cli.CliRun;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Seeks in the connector's fixtures, whose records arrived in the first minutes of 2026. */
class SeekCommandTest {
  private static final Path ROOT =
      Path.of("../../flink-connector-kinesis-efo/src/test/resources/savepoints");
  private static final String SHARD = "shardId-00000000000";
  private static final String LATER = "9".repeat(56);

  @TempDir private Path directory;

  @ParameterizedTest
  @ValueSource(strings = {"101/flink-1.20", "101/flink-2.3"})
  void movesOneShardAndKeepsTheOtherInTheMiddleOfItsMove(String format) throws IOException {
    Path input = ROOT.resolve(format + "/half-done-move");
    byte[] original = Files.readAllBytes(input.resolve("_metadata"));
    List<String> before = places(input);

    CliRun run = seek(input, "--after", "orders," + SHARD + "1," + LATER + ",4");

    assertThat(places(output())).containsExactly(before.get(0), LATER + ",4");
    assertThat(run.out.replaceAll(" +", " "))
        .contains(
            SHARD + "0 " + before.get(0) + " unchanged",
            SHARD + "1 " + before.get(1) + " " + LATER + ",4",
            "stream/orders," + SHARD + "1,AFTER:" + before.get(1) + "," + LATER);
    assertThat(input.resolve("_metadata")).hasBinaryContent(original);
  }

  @Test
  void readsAFinishedShardAgainOnlyIfItMayHaveRecordsFromThatTime() {
    Path input = ROOT.resolve("100/flink-1.20/half-done-merge");
    String early = "AT_TIMESTAMP:1767225610000";
    String late = "AT_TIMESTAMP:1767229200000";

    assertThat(seek(input, "--start", "2026-01-01T00:00:10Z").out)
        .containsPattern("0 +FINISHED +" + early)
        .contains("before the stream's retention period");
    assertThat(places(output())).containsExactly(early, early, early);
    assertThat(
            new CliRun("seek", "" + input, directory + "/late", "--start=2026-01-01T01:00:00Z").out)
        .containsPattern("0 +FINISHED +unchanged")
        .containsPattern("2 +TRIM_HORIZON +" + late);
  }

  @Test
  void takesATimeBeforeNow() {
    long earliest = System.currentTimeMillis() - 3_600_000;
    seek(ROOT.resolve("100/flink-1.20/sql"), "--start", "-1h");

    assertThat(Long.parseLong(places(output()).get(0).replace("AT_TIMESTAMP:", "")))
        .isBetween(earliest, System.currentTimeMillis() - 3_600_000);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "100/flink-1.20/sql | --after=clicks,shardId-000000000000,1 | No source reads clicks",
        "100/flink-1.20/sql | --after=orders,shardId-000000000007,1 | is not in the savepoint",
        "100/flink-1.20/sql | --after=orders,shardId-000000000000,4.9E+55 | no sequence number",
        "100/flink-1.20/sql | --after=orders,shardId-000000000000,FINISHED | needs a position",
        "100/flink-1.20/sql | --start=2026-01-01T00:00:00 | no time zone",
        "100/flink-1.20/sql | --skip=orders,shardId-000000000000,1 | already been read beyond",
        "100/flink-1.20/sql | --skip=orders,0,1 | STREAM,SHARD,NUMBER",
        "100/flink-1.20/replay | --start=latest | is a replay",
        "apache-layout/flink-1.20/split-2 | --start=latest | Apache's connectors",
      })
  void refusesAndWritesNothing(String fixture, String flag, String cause) {
    CliRun run = new CliRun("seek", "" + ROOT.resolve(fixture), "" + output(), flag);

    assertThat(run.exitCode).isNotZero();
    assertThat(run.errors).contains(cause);
    assertThat(directory).isEmptyDirectory();
  }

  @Test
  void takesTheNewestCheckpointThatIsComplete() throws IOException {
    Path job = directory.resolve("job");
    Files.createDirectories(job.resolve("chk-11"));
    for (String name : List.of("chk-9", "chk-10")) {
      String fixture = name.equals("chk-9") ? "sql" : "half-done-merge";
      Files.copy(
          ROOT.resolve("100/flink-1.20/" + fixture + "/_metadata"),
          Files.createDirectory(job.resolve(name)).resolve("_metadata"));
    }

    assertThat(places(job)).hasSize(3);
    assertThat(seek(job, "--start=trim-horizon").errors).contains("chk-10");
    assertThat(places(output())).containsExactly("TRIM_HORIZON", "TRIM_HORIZON", "TRIM_HORIZON");
  }

  private Path output() {
    return directory.resolve("output");
  }

  private CliRun seek(Path input, String... flags) {
    CliRun run =
        new CliRun(
            Stream.concat(Stream.of("seek", "" + input, "" + output()), Stream.of(flags))
                .toArray(String[]::new));
    assertThat(run.exitCode).as(run.errors).isZero();
    return run;
  }

  private static List<String> places(Path savepoint) {
    List<String> places = new ArrayList<>();
    new CliRun("positions", "" + savepoint)
        .out
        .lines()
        .filter(line -> line.startsWith(SHARD))
        .forEach(line -> places.add(line.substring(line.lastIndexOf(' ') + 1)));
    return places;
  }
}
