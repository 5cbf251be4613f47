package io.kinesisefo.failures;

import static org.assertj.core.api.Assertions.assertThat;

import io.kinesisefo.emulator.Rule;
import io.kinesisefo.testing.Concurrent;
import io.kinesisefo.testing.FaultTest;
import io.kinesisefo.testing.Job;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Trouble that only an operator can mend fails the job, and says what to do. */
class DenialITCase extends FaultTest {
  private static final String SOON = "source.access-denied.timeout=1s";

  @ParameterizedTest
  @Concurrent
  @CsvSource({
    "SubscribeToShard, /consumer/test:, EFO",
    "DescribeStreamConsumer, '/consumer/test ', EFO",
    "RegisterStreamConsumer, ' ', EFO",
    "ListShards, ' ', EFO",
    "DescribeStreamSummary, ' ', EFO",
    "GetShardIterator, ' ', POLLING",
    "GetRecords, ' ', POLLING"
  })
  void namesTheDeniedActionAndItsResource(String operation, String suffix, String type)
      throws Exception {
    createStream(1);
    faults.refuse(operation, "AccessDeniedException");

    assertThat(run(job(SOON, "source.reader.type=" + type)).awaitFailure())
        .contains("Grant kinesis:" + operation + " on " + stream.arn() + suffix);
  }

  @Test
  @Concurrent
  void namesADeniedSearchForStreams() throws Exception {
    createStream(1);
    faults.refuse("ListStreams", "AccessDeniedException");

    Job job = run(job(SOON, "stream.arn=", "stream.pattern=orders.*", "aws.region=us-east-1"));

    assertThat(job.awaitFailure()).contains("Grant kinesis:ListStreams on *");
  }

  @ParameterizedTest
  @Concurrent
  @ValueSource(strings = {"KMSAccessDeniedException", "KMSDisabledException", "KMSOptInRequired"})
  void namesAKeyThatBecomesUnusableWhileReading(String error) throws Exception {
    createStream(1);
    Job job = run(job(SOON));
    writeAndRead(job, 200);

    faults.failInStream(error);

    assertThat(job.awaitFailure()).contains(error, "kms:Decrypt", stream.arn());
  }

  @Test
  @Concurrent
  void blamesTheCredentialsForARejectedSignature() throws Exception {
    createStream(1);
    faults.refuse("ListShards", "UnrecognizedClientException");

    assertThat(run(job(SOON)).awaitFailure())
        .contains("UnrecognizedClientException", "aws.credentials");
  }

  @Test
  @Concurrent
  void outlastsTheDenialsOfAPolicyThatIsStillSpreading() throws Exception {
    createStream(1);
    Rule denial = faults.refuse(SUBSCRIBE, "AccessDeniedException").times(2);

    writeAndRead(run(job()), 200);

    assertThat(denial.hits()).isEqualTo(2);
  }

  @Test
  @Concurrent
  void namesAStreamThatDoesNotExistThoughCheckpointsComeBeforeTheFailure() throws Exception {
    createStream(1);
    emulator.deleteStream(name);

    probe.block();
    probe.watchAsyncCalls();
    Job job = run(new Job(probe.watch(source())));

    job.await(probe::isBlocking);
    int snapshots = probe.calls("SplitEnumerator.snapshotState");
    job.await(() -> probe.calls("SplitEnumerator.snapshotState") > snapshots + 1);
    probe.unblock();

    assertThat(job.awaitFailure()).contains(stream.arn() + " does not exist");
  }
}
