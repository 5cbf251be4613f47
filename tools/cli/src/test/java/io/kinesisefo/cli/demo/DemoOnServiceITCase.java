package io.kinesisefo.cli.demo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.kinesisefo.cli.CliProcess;
import io.kinesisefo.cli.CliRun;
import io.kinesisefo.emulator.KinesisEmulator;
import io.kinesisefo.emulator.Settings;
import java.time.Duration;
import java.util.Objects;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Runs {@code demo --aws} against the emulator. */
@Tag("long")
class DemoOnServiceITCase {
  private final KinesisEmulator emulator = KinesisEmulator.start(Settings.aws().shortWaits());
  private final String[] args = {
    "demo",
    "--aws",
    "--region=eu-west-1",
    "--endpoint=" + emulator.endpoint(),
    "--seconds=1",
    "--stall=1",
    "--plain"
  };

  @AfterEach
  void stop() {
    emulator.close();
  }

  @Test
  void announcesPassesReportsAndDeletes() {
    emulator.faults().refuse("DescribeStreamSummary", "ResourceNotFoundException").times(1);
    emulator.faults().refuse("PutRecords", "InternalFailureException").times(2);
    emulator.faults().refuse("UpdateShardCount", "LimitExceededException").times(1);
    emulator.faults().refuse("DeleteStream", "ResourceInUseException").times(1);

    CliRun demo = new CliRun(args);

    assertThat(demo.out)
        .as(demo.errors)
        .containsSubsequence(
            "This creates, in eu-west-1",
            "AWS bills",
            "has not run on AWS",
            "Crashing",
            "PASS",
            "Up to 1,000,000 bytes",
            "Not seen: 0 of 5 events",
            "none came before the last stored record",
            "Yes, in one sample",
            "No: it refused the number of an empty event with InvalidArgumentException",
            "went on afterwards. Another of the same client was not disturbed",
            "There is no such rule here",
            "Still open: how promptly records are trimmed");
    assertThat(demo.errors).containsSubsequence("Waiting until", "Deleted kinesis-efo-demo-");
    assertThat(demo.exitCode).isZero();
    assertStreamIsGone();
  }

  @Test
  void deletesTheStreamOnASignal() throws Exception {
    emulator.faults().hang("UpdateShardCount");

    try (CliProcess demo = new CliProcess(args)) {
      await().atMost(Duration.ofMinutes(1)).until(() -> emulator.openSubscriptions() > 0);
      demo.terminate();

      assertThat(demo.exitCode()).isEqualTo(143);
      assertThat(demo.errors()).contains("Deleted kinesis-efo-demo-");
      assertStreamIsGone();
    }
  }

  @Test
  void deletesTheStreamOnAFailure() {
    emulator.faults().refuse("ListShards", "AccessDeniedException");

    CliRun demo = new CliRun(args);

    assertThat(demo.errors).contains("Grant kinesis:ListShards");
    assertThat(demo.exitCode).isOne();
    assertStreamIsGone();
  }

  @Test
  void waitsToDeleteANewStreamThatDoesNotShowYet() {
    emulator.faults().refuse("DescribeStreamSummary", "AccessDeniedException");
    emulator.faults().refuse("DeleteStream", "ResourceNotFoundException").times(2);

    assertThat(new CliRun(args).exitCode).isOne();
    assertStreamIsGone();
  }

  @Test
  void saysHowToDeleteAStreamThatItCouldNot() {
    emulator.faults().refuse("ListShards", "AccessDeniedException");
    emulator.faults().refuse("DeleteStream", "AccessDeniedException");

    CliRun demo = new CliRun(args);

    String name = emulator.stream(streamArn()).name();
    assertThat(demo.errors)
        .contains("may exist", "delete-stream --region eu-west-1 --stream-name " + name)
        .contains("Grant kinesis:ListShards");
    assertThat(demo.exitCode).isOne();
  }

  @Test
  void cleansUpAfterACreationWithoutAClearAnswerButNotAfterARefusal() {
    emulator.faults().refuse("CreateStream", "AccessDeniedException").times(1);
    assertThat(new CliRun(args).errors).contains("Grant kinesis:CreateStream");
    assertThat(emulator.calls("DeleteStream")).isEmpty();

    emulator.faults().refuse("CreateStream", "InternalFailureException").times(1);
    assertThat(new CliRun(args).errors).contains("may exist", "aws kinesis delete-stream");
    assertThat(emulator.calls("DeleteStream")).hasSize(1);
  }

  private String streamArn() {
    return Objects.requireNonNull(emulator.calls("CreateStream").get(0).streamArn());
  }

  private void assertStreamIsGone() {
    String arn = streamArn();
    assertThatThrownBy(() -> emulator.stream(arn)).hasMessageContaining("not found");
  }
}
