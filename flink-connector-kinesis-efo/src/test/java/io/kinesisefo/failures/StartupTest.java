package io.kinesisefo.failures;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kinesisefo.emulator.Rule;
import io.kinesisefo.testing.Concurrent;
import io.kinesisefo.testing.LocalFaultTest;
import io.kinesisefo.testing.LocalSource;
import io.kinesisefo.testing.LocalSource.Snapshot;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Only a job that has never read has a time limit. */
class StartupTest extends LocalFaultTest {
  @Test
  @Concurrent
  void failsWithTheHostIfNoListingComes() throws Exception {
    faults.hang("ListShards");
    assertTimesOut(stream.arn(), options(false, "1s"));
  }

  @Test
  @Concurrent
  void failsWithTheHostIfThePatternCannotBeSearched() throws Exception {
    faults.hang("ListStreams");
    assertTimesOut("stream.pattern", options(true, "1s"));
  }

  @Test
  @Concurrent
  void anAnswerToAnotherCallDoesNotLiftTheLimit() throws Exception {
    refuse(1, "ListShards", NOT_FOUND);
    faults.refuse("ListShards", "InternalFailureException");

    assertTimesOut("InternalFailureException", options(false, "5s"));
    assertThat(calls("DescribeStreamSummary")).isPositive();
  }

  @ParameterizedTest
  @Concurrent
  @ValueSource(booleans = {false, true})
  void failsWithTheHostAndTheCauseIfNoShardAnswers(boolean restored) throws Exception {
    Rule outage = faults.refuse("SubscribeToShard", "InternalFailureException");
    Snapshot snapshot = null;
    if (restored) {
      try (LocalSource source = start(options(false, "2min"))) {
        snapshot = source.runUntil(() -> outage.hits() > 0).snapshot();
      }
    }

    try (LocalSource source = restore(snapshot, options(false, "5s"))) {
      assertThatThrownBy(() -> source.runUntilEmitted(1))
          .hasMessageContainingAll(
              "No shard had an answer from " + emulator.endpoint().getAuthority(),
              "(source.startup.timeout)",
              "InternalFailureException");
    }
  }

  @ParameterizedTest
  @Concurrent
  @ValueSource(booleans = {false, true})
  void aRestoredJobWaitsBeyondTheLimit(boolean byPattern) throws Exception {
    traffic.write(stream, 10);
    Snapshot snapshot = snapshotAfter(4, options(byPattern, "2min"));
    faults.refuse("DescribeStreamSummary", "InternalFailureException");
    faults.refuse("ListShards", "InternalFailureException");
    faults.refuse("ListStreams", "InternalFailureException");
    Rule outage = faults.refuse("DescribeStreamConsumer", "InternalFailureException");

    try (LocalSource source = restore(snapshot, options(byPattern, "1s"))) {
      // The pauses before a fourth attempt add up to at least 1.75 s.
      source.runUntil(() -> outage.hits() >= 4);
      faults.clear();

      assertThat(writeAndRead(source, 10)).isEqualTo(writtenAfter(4));
    }
  }

  private void assertTimesOut(String detail, String... options) throws Exception {
    try (LocalSource source = start(options)) {
      assertThatThrownBy(() -> source.runUntilEmitted(1))
          .hasMessageContainingAll(
              "No listing came from " + emulator.endpoint().getAuthority(),
              "(source.startup.timeout)",
              detail);
    }
  }

  private String[] options(boolean byPattern, String timeout) {
    String limit = "source.startup.timeout=" + timeout;
    String region = "aws.region=" + stream.arn().split(":", -1)[3];
    return byPattern
        ? new String[] {limit, "stream.arn=", "stream.pattern=events.*", region}
        : new String[] {limit};
  }
}
