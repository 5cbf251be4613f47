package io.kinesisefo.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import io.kinesisefo.testing.Concurrent;
import io.kinesisefo.testing.FaultTest;
import io.kinesisefo.testing.Job;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A job that cannot reach Kinesis keeps running, so the metrics for alerts must show it. */
class OutageMetricsITCase extends FaultTest {
  private static final String LAG = "maxMillisBehindLatest";
  private static final String TIME_LEFT = "minMillisUntilRetention";
  private static final long RETENTION_MILLIS = Duration.ofHours(24).toMillis();

  @Test
  @Concurrent
  void theLagGrowsBeforeTheFirstListing() throws Exception {
    createStream(1);
    breakKinesis();

    assertOutageShows(run(job(SHORT_STALL).parallelism(1)), 0);
  }

  @Test
  @Concurrent
  void theLagOfARestoredJobGrowsFromTheAgeOfItsPosition(@TempDir Path directory) throws Exception {
    // On this machine's clock, the first job then stops three hours ago.
    emulator.shiftClock(Duration.ofHours(-3));
    createStream(1);
    Job first = run(job());
    writeAndRead(first, 10);
    String savepoint = stop(first, directory);
    breakKinesis();

    assertOutageShows(
        run(job(SHORT_STALL).parallelism(1).from(savepoint)), Duration.ofHours(3).toMillis());
  }

  private void breakKinesis() {
    Stream.of("ListShards", "DescribeStreamSummary", "DescribeStreamConsumer", SUBSCRIBE)
        .forEach(operation -> faults.refuse(operation, "InternalFailureException"));
  }

  private void assertOutageShows(Job job, long ageMillis) {
    job.await(() -> metric(job, LAG) > ageMillis);
    long lag = metric(job, LAG);
    long timeLeft = metric(job, TIME_LEFT);
    assertThat(timeLeft).isPositive().isLessThanOrEqualTo(RETENTION_MILLIS - lag);
    job.await(() -> metric(job, LAG) > lag && metric(job, TIME_LEFT) < timeLeft);

    faults.clear();
    writeAndRead(job, 10);
  }
}
