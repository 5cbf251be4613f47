package io.kinesisefo.enumerator.discovery;

import static org.assertj.core.api.Assertions.assertThat;

import io.kinesisefo.config.SourceConfig;
import io.kinesisefo.enumerator.consumer.Consumers;
import io.kinesisefo.enumerator.graph.CheckpointTracker;
import io.kinesisefo.enumerator.graph.Frontier;
import io.kinesisefo.kinesis.FailureRules;
import io.kinesisefo.loop.Loop;
import io.kinesisefo.loop.SparingLog;
import io.kinesisefo.loss.DataLoss;
import io.kinesisefo.simulation.FakeKinesis;
import io.kinesisefo.simulation.Timeline;
import io.kinesisefo.simulation.World;
import io.kinesisefo.simulation.World.Stream;
import io.kinesisefo.split.Position;
import java.lang.reflect.Field;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.metrics.SimpleCounter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The discovery alone, while streams and jobs come and go. */
class GoneStreamsTest {
  private static final long MINUTE = 60_000;

  private final Timeline time = new Timeline(1);
  private final World world = new World(time);
  private final Stream first = world.create(1);
  private Consumers consumers;

  @Test
  void nothingStaysOfAPatternsDeletedStreams() throws Exception {
    StreamDiscovery discovery = start(Map.of("stream.pattern", "s\\d+", "aws.region", "us-east-1"));
    time.run(MINUTE);
    int before = entriesIn(discovery) + entriesIn(consumers);

    for (int i = 0; i < 20; i++) {
      Stream passing = world.create(2);
      time.run(MINUTE);
      assertThat(discovery.watchers()).hasSize(2);
      passing.delete();
      time.run(MINUTE);
    }

    assertThat(entriesIn(discovery) + entriesIn(consumers)).isPositive().isEqualTo(before);
  }

  @Test
  void aPatternIsListedUpToItsLastSearch() {
    StreamDiscovery discovery = start(Map.of("stream.pattern", "s\\d+", "aws.region", "us-east-1"));
    assertThat(discovery.listedMillis()).isEqualTo(Position.UNKNOWN);
    time.run(MINUTE + 10_000);

    long createdMillis = world.now();
    world.create(1);
    time.run(10_000);
    assertThat(discovery.listedMillis()).isBetween(createdMillis - 12_000, createdMillis);

    time.run(MINUTE);
    assertThat(discovery.listedMillis()).isBetween(createdMillis, world.now());
  }

  @Test
  void namedStreamsAreListedForEverUnlessOneIsGone() {
    StreamDiscovery discovery = start(Map.of("stream.arn", first.arn));
    time.run(MINUTE);
    assertThat(discovery.listedMillis()).isEqualTo(Long.MAX_VALUE);

    first.delete();
    time.run(5 * MINUTE);
    assertThat(discovery.listedMillis()).isBetween(world.now() - 35_000, world.now());

    world.create(first.arn, 1);
    time.run(MINUTE);
    assertThat(discovery.listedMillis()).isEqualTo(Long.MAX_VALUE);
  }

  /** The first run is never closed, as if its JobManager had been killed. */
  @ParameterizedTest
  @CsvSource({"one, false, false", "another, false, true", "one, true, true"})
  void aChosenNameIsDeregisteredOnlyByTheJobThatRegisteredIt(
      String restoringJob, boolean wasThere, boolean stays) {
    world.expectsDeregistering = true;
    first.consumerArn = wasThere ? first.arn + "/consumer/job:1" : null;
    Map<String, String> options =
        Map.of("stream.arn", first.arn, "source.efo.lifecycle", "JOB_MANAGED");
    StreamDiscovery killed = start(options);
    time.run(MINUTE);

    create(options, restoringJob).restore(killed.snapshot(), killed.snapshotStreams());
    time.run(MINUTE);
    consumers.close();

    assertThat(first.consumerArn != null).isEqualTo(stays);
  }

  private StreamDiscovery start(Map<String, String> options) {
    StreamDiscovery discovery = create(options, "one");
    discovery.start();
    return discovery;
  }

  private StreamDiscovery create(Map<String, String> streams, String jobId) {
    world.stormy = false;
    world.skewMillis = -2 * MINUTE;
    time.fixedLatencyMillis = 1;
    Map<String, String> options = new HashMap<>(streams);
    options.put("source.efo.consumer.name", "job");
    SourceConfig config = SourceConfig.parse(options);
    Loop loop = new Loop(time.clock());
    loop.onWork(() -> time.after(0, loop::runPending));
    SparingLog log = new SparingLog(loop, Map.of(), line -> {});
    FailureRules rules = new FailureRules(config, loop, log, time.random);
    FakeKinesis kinesis = new FakeKinesis(time, world);
    DataLoss accepted = new DataLoss(false, new SimpleCounter(), log);
    consumers =
        new Consumers(config.consumer.forJob(Map.of("<job_id>", jobId)), kinesis, rules, loop, log);
    return new StreamDiscovery(
        config,
        consumers,
        kinesis,
        rules,
        loop,
        log,
        accepted,
        new Frontier(),
        new CheckpointTracker());
  }

  /** Counts over all of its collections, so that a new one is covered too. */
  private static int entriesIn(Object owner) throws IllegalAccessException {
    int entries = 0;
    for (Field field : owner.getClass().getDeclaredFields()) {
      field.setAccessible(true);
      Object value = field.get(owner);
      Object items = value instanceof Map ? ((Map<?, ?>) value).keySet() : value;
      entries += items instanceof Collection ? ((Collection<?>) items).size() : 0;
    }
    return entries;
  }
}
