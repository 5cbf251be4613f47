package io.kinesisefo.failures;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kinesisefo.simulation.Simulation;
import io.kinesisefo.simulation.Timeline;
import io.kinesisefo.simulation.World.Stream;
import io.kinesisefo.testing.Warnings;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Trouble that takes minutes to show, in simulated time. */
class LongWaitsTest {
  private static final long MINUTE = 60_000;

  @RegisterExtension static final Warnings WARNINGS = new Warnings();

  private final Simulation simulation = new Simulation(1);
  private final Timeline time = simulation.time;
  private final Stream stream = simulation.world.create(2);

  @BeforeEach
  void calm() {
    simulation.world.stormy = false;
  }

  @Test
  void readsOnAfterHalfAnHourOfBackPressure() {
    simulation.start(1);
    time.run(MINUTE);

    simulation.job.tasks.get(0).blockedUntil = time.now + 30 * MINUTE;
    for (int i = 0; i < 30 * 60; i++) {
      stream.write();
      time.run(1000);
      simulation.checkMemory();
    }

    simulation.catchUp("after the block", item -> true);
    assertThat(WARNINGS.mentioning("nothing came for")).isEmpty();
  }

  @Test
  void warnsOfAConsumerThatStaysCreating() {
    stream.consumerArn = stream.arn + "/consumer/job:1";
    stream.consumerActiveAt = time.now + MINUTE;
    stream.write();

    simulation.start(1);
    simulation.catchUp("once the consumer was active", item -> true);

    assertThat(WARNINGS.mentioning(stream.consumerArn + ", which is CREATING")).hasSize(1);
  }

  @Test
  void failsOnceTheConsumerQuotaHasBeenFullForTwoMinutes() {
    stream.hasAllConsumers = true;

    simulation.start(1);
    time.run(2 * MINUTE);

    assertThatThrownBy(() -> time.run(MINUTE))
        .hasMessageContainingAll("all the consumers that it is allowed", "POLLING");
  }

  @Test
  void failsOnceAShardThatIsListedHasNotBeenFoundForAMinute() {
    stream.logs.get(0).isUnreadable = true;
    simulation.start(1);
    time.run(MINUTE);

    assertThatThrownBy(() -> time.run(MINUTE))
        .hasMessageContainingAll(
            "shardId-000000000000", "ResourceNotFoundException", "with no progress");
  }

  @Test
  void doesNotCountOneCausesFailuresAgainstAnother() {
    simulation.world.unknowns.neverNamesChildren = true;
    stream.add(0, simulation.world.keys, stream.logs.get(0), stream.logs.get(1));
    stream.write();
    stream.logs.get(0).isUnreadable = true;
    simulation.start(1);
    time.run(MINUTE - 5_000);

    // The empty shard now gives dead ends, which take three attempts to get past.
    stream.logs.get(0).isUnreadable = false;

    simulation.catchUp("from the child", item -> true);
  }

  @Test
  void warnsOfChildrenThatWaitForACheckpoint() {
    simulation.scenario.set("source.shard.handoff", "ON_CHECKPOINT");
    simulation.start(2);
    time.run(MINUTE);

    stream.add(0, simulation.world.keys, stream.logs.get(0), stream.logs.get(1));
    stream.write();
    time.run(2 * MINUTE);

    assertThat(WARNINGS.mentioning("s for a checkpoint")).isNotEmpty();
    simulation.job.checkpoint();
    simulation.catchUp("after a checkpoint", item -> true);
  }

  @Test
  void warnsOfShardsThatWaitForASubtaskThatDoesNotComeBack() {
    simulation.start(3);
    time.run(MINUTE);
    simulation.job.checkpoint();
    time.run(MINUTE);

    simulation.job.hasSlots = false;
    simulation.job.failAlone(simulation.job.tasks.get(2));
    time.run(2 * MINUTE);
    assertThat(WARNINGS.mentioning("for the subtasks [2]")).as("no shard waits yet").isEmpty();
    stream.add(0, simulation.world.keys, stream.logs.get(0), stream.logs.get(1));
    time.run(2 * MINUTE);

    assertThat(WARNINGS.mentioning("for the subtasks [2] to say what they hold")).isNotEmpty();
  }

  @Test
  void warnsOfThatWithoutCheckpointsAndListingsToo() {
    simulation.scenario.set("source.shard.discovery.interval", "60min");
    simulation.start(2);
    time.run(MINUTE);

    simulation.job.hasSlots = false;
    simulation.job.failAlone(simulation.job.tasks.get(1));
    time.run(2 * MINUTE);

    assertThat(WARNINGS.mentioning("for the subtasks [1] to say what they hold")).isNotEmpty();
  }
}
