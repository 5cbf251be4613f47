package io.kinesisefo.cli.positions;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.kinesisefo.cli.CliRun;
import io.kinesisefo.cli.savepoint.Savepoint;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Reads the connector's savepoint fixtures, which also shows that each holds what it is named. */
class PositionsCommandTest {
  private static final String ROOT =
      "../../flink-connector-kinesis-efo/src/test/resources/savepoints/";
  static final String OURS = ROOT + "100/flink-1.20/";
  private static final String APACHES = ROOT + "apache-layout/flink-1.20/";
  private static final String ORDERS = "arn:aws:kinesis:us-east-1:123456789012:stream/orders";

  @TempDir private Path directory;

  @Test
  void showsLineageStatusAgeAndPosition() throws IOException {
    String table =
        new Listing(Instant.parse("2026-01-01T03:05:00Z")).table(read(OURS + "half-done-merge"));

    assertThat(table.replaceAll("\\d{56}", "NUMBER").replaceAll("[0-9a-f]{32}", "ID").lines())
        .containsExactly(
            "Source ID: kinesis-efo, format 100",
            "",
            ORDERS,
            "SHARD                 PARENTS  STATUS    AGE    POSITION",
            "shardId-000000000000  -        finished  -      NUMBER",
            "shardId-000000000001  -        reading   3h 4m  NUMBER",
            "shardId-000000000002  0,1      waiting   -      TRIM_HORIZON");
  }

  @ParameterizedTest
  @ValueSource(strings = {"flink-1.20", "flink-2.3"})
  void aReaderOverrulesTheEnumeratorAndNamesTheChildren(String flink) throws IOException {
    String savepoint = ROOT + "100/" + flink + "/unacknowledged-end";

    assertThat(json(savepoint).findValuesAsText("status"))
        .containsExactly("ended", "reading", "waiting", "waiting");
    assertThat(exported(savepoint, "--source", "kinesis"))
        .containsExactly("1,NUMBER", "2,TRIM_HORIZON", "3,TRIM_HORIZON");
  }

  @Test
  void exportsThePositionOfAShardInTheMiddleOfAMove() {
    assertThat(exported(ROOT + "101/flink-1.20/half-done-move"))
        .containsExactly("0,NUMBER", "1,NUMBER");
  }

  @Test
  void exportsAPositionInsideAnAggregate() {
    assertThat(exported(OURS + "inside-aggregate"))
        .singleElement()
        .asString()
        .matches("0,NUMBER,\\d+");
  }

  @Test
  void exportsRecordsAndNeverContinuations() throws IOException {
    JsonNode json = json(OURS + "several-streams");
    List<String> continuations = json.at("/sources/0/streams/0").findValuesAsText("continuation");

    assertThat(json.findValuesAsText("arn")).hasSize(2);
    assertThat(continuations).hasSize(2).allMatch(number -> number.matches("\\d+"));
    assertThat(run(OURS + "several-streams", "--shard-positions").out)
        .contains("TRIM_HORIZON")
        .doesNotContain(continuations);
  }

  @Test
  void findsASqlSourceByItsUid() {
    assertThat(
            exported(
                OURS + "sql", "--source", "kinesis-efo:default_catalog.default_database.orders"))
        .containsExactly("0,NUMBER", "1,NUMBER");
  }

  @Test
  void exportsApachesPositionsWithAFinishedShardThatAloneLeadsToItsChildren() throws IOException {
    assertThat(json(APACHES + "split-2").findValuesAsText("connector")).containsExactly("apache");
    assertThat(exported(APACHES + "split-2"))
        .containsExactly(
            "0,NUMBER",
            "1,NUMBER",
            "2,AT_TIMESTAMP:1767225620000",
            "3,TRIM_HORIZON",
            "4,TRIM_HORIZON");
  }

  @Test
  void exportsAShardWhoseLastPositionApacheHasNotKeptAsFinished() {
    assertThat(exported(APACHES + "split-1")).hasSize(5).contains("1,FINISHED");
  }

  @Test
  void showsAReplayButDoesNotExportIt() throws IOException {
    assertThat(json(OURS + "replay").at("/sources/0/replay").asBoolean()).isTrue();
    assertThat(json(OURS + "replay").findValuesAsText("status"))
        .containsExactly("reading", "reading");
    assertThat(run(OURS + "replay", "--shard-positions").errors).contains("is a replay's");
  }

  @Test
  void saysWhatIsWrongWithItsArguments() {
    assertThat(run(directory.toString()).errors).contains("_metadata does not exist");
    assertThat(run("s3://bucket/savepoint-1").errors).contains("Copy its directory here");
    assertThat(run("pom.xml").errors).contains("is not the _metadata file");
    assertThat(run(OURS + "sql", "--source", "other").errors).contains("no source 'other'", ORDERS);
    assertThat(run(OURS + "sql", OURS + "sql").errors).contains("no position or record");
    assertThat(run(OURS + "sql", "--json", "--shard-positions").exitCode).isEqualTo(2);
    assertThat(run(OURS + "sql", "--inexact").exitCode).isEqualTo(2);
  }

  @Test
  void aDamagedFileIsRefusedOrKeepsItsPositions() throws IOException {
    Path original = Path.of(OURS, "half-done-merge", "_metadata");
    byte[] bytes = Files.readAllBytes(original);
    String exact = StartExport.of(read(original.toString()).get(0)).value();
    Random random = new Random(1);
    int refused = 0;
    for (int round = 0; round < 3_000; round++) {
      int place = random.nextInt(bytes.length);
      byte[] damaged = Arrays.copyOf(bytes, round % 3 == 0 ? place + 1 : bytes.length);
      damaged[place] = (byte) random.nextInt(256);
      Files.write(directory.resolve("_metadata"), damaged);
      try {
        Export export = StartExport.of(read(directory.toString()).get(0));
        assertThat(export.problems.isEmpty() ? export.value() : exact).isEqualTo(exact);
      } catch (IOException e) {
        assertThat(e.getMessage()).isNotBlank();
        refused++;
      }
    }
    assertThat(refused).isBetween(1, 2_999);
  }

  static List<SourcePositions> read(String savepoint) throws IOException {
    return SourcePositions.read(Savepoint.read(savepoint), null, new MissingFacts());
  }

  private static JsonNode json(String savepoint) throws IOException {
    return new ObjectMapper().readTree(run(savepoint, "--json").out);
  }

  /** The entries, shortened to the shard's index and the form of its position. */
  private static List<String> exported(String savepoint, String... more) {
    String[] args = Arrays.copyOf(more, more.length + 2);
    args[more.length] = "--shard-positions";
    args[more.length + 1] = savepoint;
    CliRun run = run(args);
    assertThat(run.exitCode).as(run.errors).isZero();
    String value = run.out.strip().replace(ORDERS + ",shardId-00000000000", "");
    return List.of(value.replaceAll("\\d{56}", "NUMBER").split(";"));
  }

  static CliRun run(String... args) {
    String[] all = new String[args.length + 1];
    all[0] = "positions";
    System.arraycopy(args, 0, all, 1, args.length);
    return new CliRun(all);
  }
}
