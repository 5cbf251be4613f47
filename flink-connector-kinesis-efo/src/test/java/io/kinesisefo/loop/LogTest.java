package io.kinesisefo.loop;

import static io.kinesisefo.simulation.SteadyJob.MINUTE;
import static io.kinesisefo.simulation.SteadyJob.SECOND;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import io.kinesisefo.scaling.BalancingTest;
import io.kinesisefo.simulation.Simulation;
import io.kinesisefo.simulation.SteadyJob;
import io.kinesisefo.simulation.Timeline;
import io.kinesisefo.simulation.World;
import io.kinesisefo.simulation.World.Log;
import io.kinesisefo.simulation.World.Stream;
import io.kinesisefo.testing.Warnings;
import java.util.List;
import org.apache.logging.log4j.Level;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What the log tells of a job at INFO, and how much. */
class LogTest {
  @RegisterExtension static final Warnings LOG = new Warnings(Level.INFO);

  private final Simulation simulation = new Simulation(1);
  private final Timeline time = simulation.time;
  private final World world = simulation.world;
  private final int linesBefore = LOG.mentioning("").size();

  @BeforeEach
  void calm() {
    world.stormy = false;
    time.fixedLatencyMillis = 1;
  }

  @Test
  void tellsEachShardsLife() {
    Stream stream = world.create(1);
    Log parent = stream.logs.get(0);
    stream.write(0, 1);
    String number = parent.records.get(0).sequenceNumber();
    simulation.start(1);
    time.run(10 * SECOND);
    simulation.job.failAlone(simulation.job.tasks.get(0));
    time.run(10 * SECOND);
    simulation.job.checkpoint();
    time.run(SECOND);
    simulation.restart();
    time.run(10 * SECOND);
    stream.add(0, world.keys, parent);
    time.run(10 * SECOND);

    assertThat(String.join("\n", lines("")))
        .containsSubsequence(
            "Starting without state. Options: {",
            "Assigned " + parent + " to subtask 0, from TRIM_HORIZON.",
            "Took " + parent + " back from subtask 0",
            "Assigned " + parent + " to subtask 0, from TRIM_HORIZON.",
            "Starting from restored state. Options: {",
            "Restored " + parent + " on subtask 0, from AFTER_SEQUENCE_NUMBER",
            "(read up to 2023-",
            "Finished " + parent + " on subtask 0, after the record " + number,
            "Children: shardId-000000000001.",
            "Assigned " + stream.logs.get(1) + ", child of shardId-000000000000, to subtask 0");
    assertThat(lines(stream.consumerArn))
        .satisfiesExactly(
            first -> assertThat(first).contains("the source has registered", "stays registered"),
            second -> assertThat(second).contains("was there"));
  }

  @Test
  void tellsTheJobManagerOfASubtasksTroubleAndOfItsEnd() {
    Log shard = world.create(1).logs.get(0);
    shard.isUnreadable = true;
    simulation.start(1);
    time.run(30 * SECOND);
    assertThat(lines("Subtask 0: Retrying for")).singleElement().asString().contains("NotFound");
    assertThat(lines("Recovered")).isEmpty();

    shard.isUnreadable = false;
    time.run(2 * MINUTE);

    assertThat(lines("Subtask 0: Recovered " + shard.shard.id())).hasSize(1);
  }

  @Test
  void tellsWhyAShardMovesAndWhereItIsReadOn() {
    SteadyJob job = BalancingTest.balanced(4, 1);
    job.rates[0] = job.rates[1] = 50;

    job.start(2).time.runUntil(() -> job.simulation.metrics.moves() > 0, MINUTE);

    assertThat(lines("Moving")).singleElement().asString().contains("to subtask 1: subtask 0 has");
    assertThat(lines("Moved")).singleElement().asString().contains("to subtask 1");
    assertThat(lines("to subtask 1, from AFTER_")).hasSize(1);
  }

  @Test
  void tenThousandShardsDoNotFloodIt() {
    world.keys = 10_000;
    world.create(10_000);
    simulation.scenario.set("source.shard.discovery.interval", "60min");
    simulation.scenario.set("source.reader.buffer-size", "64mb");
    simulation.start(20);
    time.run(40 * SECOND);

    assertThat(lines("")).hasSizeLessThan(110);
    assertThat(lines("9900 more assigned shards are logged at DEBUG")).hasSize(1);
    assertThat(lines("Subtasks: 20. Shards being read: 10000, 500 to 500 on a subtask")).hasSize(1);
  }

  @Test
  void aFloodThatGoesOnCostsTwoLinesAMinute() {
    Stream stream = world.create(1);
    simulation.scenario.set("source.shard.discovery.interval", "60min");
    simulation.start(1);
    for (int i = 0; i < 1200; i++) {
      time.run(100);
      stream.add(0, world.keys, stream.logs.get(i));
    }

    assertThat(lines("Finished")).hasSizeBetween(102, 105);
  }

  private List<String> lines(String text) {
    List<String> all = LOG.mentioning("");
    return all.stream().skip(linesBefore).filter(line -> line.contains(text)).collect(toList());
  }
}
