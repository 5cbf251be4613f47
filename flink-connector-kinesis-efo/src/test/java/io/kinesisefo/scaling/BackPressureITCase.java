package io.kinesisefo.scaling;

import static org.assertj.core.api.Assertions.assertThat;

import io.kinesisefo.emulator.EmulatedStream;
import io.kinesisefo.emulator.Rule;
import io.kinesisefo.testing.Concurrent;
import io.kinesisefo.testing.FaultTest;
import io.kinesisefo.testing.Job;
import io.kinesisefo.testing.Traffic;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.core.SdkBytes;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.kinesis.KinesisAsyncClient;
import software.amazon.awssdk.services.kinesis.model.PutRecordsRequestEntry;

/** A slow or blocked job is no fault of Kinesis, and costs neither a restart nor a record. */
class BackPressureITCase extends FaultTest {
  @Test
  @Concurrent
  void outlastsBlocksThatAreLongerThanTheStallTimeoutAndTheSubscription() throws Exception {
    createStream(3);
    emulator.settings().subscriptionLifetime(Duration.ofSeconds(1)).maxEventRecords(20);
    Job job = run(job(SHORT_STALL, "source.reader.buffer-size=1mb").through(probe::valve));

    for (int round = 0; round < 2; round++) {
      probe.block();
      traffic.write(stream, 10_000);
      job.await(probe::isBlocking);
      job.await(() -> metric(job, "maxMillisSinceLastEvent") > 2500);
      probe.unblock();
      job.awaitExactly(traffic);
    }
  }

  @Test
  @Concurrent
  void passesRecordsOf10MibThroughABudgetOf4() throws Exception {
    List<String> shards = createStream(3);
    byte[] huge = new byte[10 << 20];
    Arrays.fill(huge, (byte) 'x');
    traffic.write(stream, 200);
    shards.forEach(shard -> stream.putToShard(shard, "key", huge));
    traffic.write(stream, 200);

    Job job =
        run(
            job("source.reader.buffer-size=4mb")
                .parallelism(1)
                .through(values -> values.map(v -> v.length() < 100 ? v : "huge:" + v.length())));

    job.await(() -> job.read().size() >= 403);
    Map<String, List<String>> read = Traffic.byKey(job.read());
    assertThat(read.remove("huge")).isEqualTo(Collections.nCopies(3, "huge:" + huge.length));
    assertThat(read).isEqualTo(Traffic.byKey(traffic.written()));
    job.await(() -> metric(job, "bufferedBytes") == 0);
  }

  @Test
  @Concurrent
  void stopsWithASavepointWhileItsBuffersAreFull(@TempDir Path directory) throws Exception {
    createStream(4);
    emulator.settings().maxEventRecords(500);
    traffic.write(stream, 30_000);
    probe.slowDown(Duration.ofMillis(20));
    Job job = run(job("source.reader.buffer-size=1mb").through(probe::valve));
    // Backlogs fill seven eighths of the budget, to within one event of about 190 KB.
    job.await(() -> metric(job, "bufferedBytes") > 700_000);

    String savepoint = stop(job, directory);

    assertThat(job.read()).hasSizeLessThan(20_000);
    writeAndRead(run(job().from(savepoint)), 200);
  }

  @Test
  @Concurrent
  void drainsOnceAThrottledKinesisSinkRecovers() throws Exception {
    createStream(2);
    EmulatedStream copy = emulator.createStream("copy", 1);
    Rule throttle = faults.refuse("PutRecords", "ProvisionedThroughputExceededException");
    traffic.write(stream, 20_000);
    Put put = new Put(emulator.endpoint(), copy.arn());
    Job job = run(job("source.reader.buffer-size=1mb").through(values -> values.map(put)));

    job.await(() -> throttle.hits() >= 6);
    throttle.cancel();

    job.awaitExactly(traffic);
    checkpoint(job);
    assertThat(copy.records(copy.openShardIds().get(0))).hasSizeGreaterThan(19_000);
  }

  @Test
  @Concurrent
  void sleepsUntilAnEventArrives() throws Exception {
    String shard = createStream(1).get(0);
    emulator.settings().heartbeat(Duration.ofSeconds(1));
    Job job =
        run(
            new Job(probe.watch(source("source.efo.stall.timeout=1h")))
                .parallelism(1)
                .set("execution.checkpointing.interval", "365d")
                .set("pipeline.auto-watermark-interval", "0"));
    writeAndRead(job, 1);

    int before = probe.calls("SourceReader.pollNext");
    Set<String> heartbeats = new HashSet<>();
    job.await(() -> heartbeats.add(stream.lastContinuation(shard)) && heartbeats.size() > 3);
    assertThat(probe.calls("SourceReader.pollNext") - before).isLessThan(30);

    // From here on only the record itself can wake the reader.
    emulator.settings().heartbeat(Duration.ofHours(1));
    writeAndRead(job, 1);
  }

  /**
   * Writes on the task thread through the SDK's shared event loop, as Flink's Kinesis sink does.
   */
  private static final class Put extends RichMapFunction<String, String> {
    private final URI endpoint;
    private final String arn;
    private final ArrayList<PutRecordsRequestEntry> batch = new ArrayList<>();
    private transient KinesisAsyncClient client;

    Put(URI endpoint, String arn) {
      this.endpoint = endpoint;
      this.arn = arn;
    }

    @Override
    public String map(String value) throws InterruptedException {
      if (client == null) {
        client =
            KinesisAsyncClient.builder()
                .endpointOverride(endpoint)
                .region(Region.US_EAST_1)
                .credentialsProvider(() -> AwsBasicCredentials.create("test", "test"))
                .build();
      }
      SdkBytes data = SdkBytes.fromUtf8String(value);
      batch.add(PutRecordsRequestEntry.builder().partitionKey("key").data(data).build());
      while (batch.size() == 400) {
        try {
          client.putRecords(request -> request.streamARN(arn).records(batch)).get();
          batch.clear();
        } catch (ExecutionException throttled) {
          Thread.sleep(50);
        }
      }
      return value;
    }

    @Override
    public void close() {
      if (client != null) {
        client.close();
      }
    }
  }
}
