package io.kinesisefo.cli.positions;

import static io.kinesisefo.cli.positions.PositionsCommandTest.OURS;
import static io.kinesisefo.cli.positions.PositionsCommandTest.run;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.kinesisefo.cli.CliProcess;
import io.kinesisefo.cli.CliRun;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.Writer;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Files that are huge, deep or made to mislead get a result or a refusal, in a small heap. */
class LimitsTest {
  private static final String ARN = "arn:aws:kinesis:us-east-1:123456789012:stream/orders";

  @TempDir private Path directory;

  @Test
  void refusesALargeFileThatIsNoSavepointWithoutLoadingIt() throws Exception {
    try (CliProcess positions = new CliProcess(32, "positions", sparse(300 << 20))) {
      assertThat(positions.errors()).contains("is not the _metadata file");
      assertThat(positions.exitCode()).isOne();
    }
  }

  @Test
  void refusesAFileOfOverAGibibyte() throws IOException {
    String file = sparse((1 << 30) + 1);

    assertThat(run(file).errors).contains("larger than 1 GiB");
    assertThat(run("--kcl-leases", file).errors).contains("larger than 1 GiB");
  }

  @Test
  void refusesNestedHandles() throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    DataOutputStream out = new DataOutputStream(bytes);
    out.write(Files.readAllBytes(Path.of(OURS, "sql", "_metadata")), 0, 20);
    out.writeInt(1); // One operator, with its id and both parallelisms.
    out.write(new byte[24]);
    for (int level = 0; level < 100_000; level++) {
      out.writeByte(3); // No key groups, in a file that is the next handle.
      out.write(new byte[8]);
    }

    assertThat(run(write(bytes.toByteArray())).errors).contains("nested more than 32 deep");
  }

  /** Fuzzing found that Flink's loader, which checks the copy, allocates by this number. */
  @Test
  void refusesAnImpossibleParallelism() throws IOException {
    ByteBuffer bytes = ByteBuffer.wrap(Files.readAllBytes(Path.of(OURS, "sql", "_metadata")));
    assertThat(bytes.getInt(40)).isEqualTo(2);
    String file = write(bytes.putInt(40, 1 << 28).array());

    assertThat(new CliRun("seek", file, directory + "/out", "--start=latest").errors)
        .contains("damaged");
  }

  @Test
  void exportsAHundredThousandLeases() throws Exception {
    String file = leases(100_000);

    try (CliProcess positions =
        new CliProcess(
            128, "positions", "--kcl-leases", file, "--shard-positions", "--stream-arn", ARN)) {
      assertThat(String.valueOf(positions.out.readLine()).split(";").length)
          .as(positions.errors())
          .isEqualTo(100_000);
      assertThat(positions.exitCode()).isZero();
    }
  }

  @Test
  void refusesAScanOfAnotherTableAtItsFirstItem() throws IOException {
    String file =
        write("{\"Items\": [{\"id\": {\"S\": \"1\"}}, this is never read".getBytes(UTF_8));

    assertThat(run("--kcl-leases", file).errors).contains("no scan of a lease table");
  }

  @Test
  void refusesTooManyItemsAndOneThatIsTooLargeOrTooDeep() throws IOException {
    assertThat(refusal("{\"entityType\":\"WORKER\"}".repeat(200_001)))
        .contains("more than 200,000 items");
    assertThat(refusal("{\"Items\":[{\"a\":{" + "\"b\":[],".repeat(300_000)))
        .contains("over 1 MiB");
    assertThat(refusal("{\"a\":\"" + "x".repeat(3 << 20))).contains("over 1 MiB");
    assertThat(refusal("[".repeat(100_000))).contains("nested more than 32 deep");
  }

  private String refusal(String scan) throws IOException {
    return run("--kcl-leases", write(scan.getBytes(UTF_8))).errors;
  }

  private String leases(int count) throws IOException {
    Path file = directory.resolve("leases.json");
    try (Writer out = Files.newBufferedWriter(file)) {
      for (int i = 0; i < count; i++) {
        out.write(i == 0 ? "{\"Items\":[" : ",");
        out.write(
            String.format(
                Locale.ROOT,
                "{\"leaseKey\":{\"S\":\"shardId-%012d\"},\"checkpoint\":{\"S\":\"4%055d\"}}",
                i,
                i));
      }
      out.write("]}");
    }
    return file.toString();
  }

  private String write(byte[] bytes) throws IOException {
    return Files.write(Files.createTempDirectory(directory, "in").resolve("file"), bytes)
        .toString();
  }

  private String sparse(int size) throws IOException {
    String file = write(new byte[0]);
    try (RandomAccessFile content = new RandomAccessFile(file, "rw")) {
      content.setLength(size);
    }
    return file;
  }
}
