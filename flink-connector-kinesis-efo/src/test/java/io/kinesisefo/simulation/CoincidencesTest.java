package io.kinesisefo.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.kinesisefo.simulation.World.Log;
import io.kinesisefo.simulation.World.Stream;
import java.time.Instant;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Orders of events that are too rare for the few thousand seeds of a build to meet. */
class CoincidencesTest {
  private final Simulation simulation = new Simulation(1);
  private final Timeline time = simulation.time;
  private final Stream stream = simulation.world.create(3);
  private final Log parent = stream.logs.get(1);

  @BeforeEach
  void calm() {
    simulation.world.stormy = false;
    time.fixedLatencyMillis = 1;
  }

  @Test
  void readsBothChildrenOfAShardThatExpiresWhileAListingIsConfirmed() {
    simulation.start(1);
    time.run(10_000);
    parent.missesListing = true;
    for (int i = 0; i < 6_000 && parent.missesListing; i++) {
      time.run(10);
    }
    assertThat(parent.missesListing).as("no listing was made").isFalse();

    // The parent's end names only its first child.
    stream.add(parent.from, parent.from + 1, parent);
    time.run(50);
    stream.add(parent.from + 1, parent.to, parent);
    stream.write(parent.from + 1, 1);
    parent.expired = true;
    simulation.keepCheckpointing(() -> 1000);

    simulation.catchUp("from the second child", item -> true);
  }

  @Test
  void startsAChildBesideTheAncestorThatAFailoverMadeItWaitFor() {
    simulation.scenario.set("source.shard.handoff", "IMMEDIATE");
    simulation.scenario.set("source.watermark.delay", "0s");
    Log first = stream.logs.get(0);
    simulation.start(3);
    time.run(10_000);
    simulation.job.checkpoint();
    time.run(1000);
    simulation.job.tasks.get(1).blockedUntil = time.now + 1000;
    stream.add(first.from, parent.to, first, parent);
    time.run(2000);

    // The first subtask reads its parent again, and slowly, while the merged shard ends on the
    // second.
    simulation.job.failAlone(simulation.job.tasks.get(0));
    first.isUnreadable = true;
    time.run(1000);
    stream.add(first.from, parent.to, stream.logs.get(3));
    stream.write(first.from, 1);
    time.run(15_000);
    first.isUnreadable = false;
    simulation.catchUp("from the grandchild", item -> true);

    assertThat(simulation.world.items.get(0).emittedBy.subtask).isZero();
    assertThat(simulation.lateRecords).isZero();
  }

  @Test
  void reachesTheStopUnderAlignmentAfterProofThatLiesBeyondIt() {
    simulation.scenario.driftMillis = 500;
    simulation.scenario.set("source.watermark.delay", "0s");
    // The first Date past this stop is too close to it to end the read, but beyond the drift.
    Instant stop = Instant.ofEpochMilli(simulation.world.date() + 10_100);
    simulation.scenario.stopAt(stop);
    simulation.scenario.set("source.reader.type", "POLLING");
    simulation.scenario.set("source.reader.empty-records-fetch-interval", "250ms");

    simulation.start(1);

    assertThat(time.runUntil(() -> simulation.job.isFinished(), 60_000)).isTrue();
  }

  @Test
  void passesADeadEndBehindARecordWhoseTimeTheStateLacks() {
    simulation.world.unknowns.neverNamesChildren = true;
    simulation.scenario.set("source.reader.type", "POLLING");
    stream.write(parent.from, 1);
    simulation.start(1);
    simulation.catchUp("from the parent", item -> true);
    simulation.job.checkpoint();
    time.run(1000);
    simulation.job.fail();
    simulation.completed = simulation.completed.asApaches(simulation.world);
    simulation.start(1);

    // The shard now counts as quiet, and a start by time brings its last record again.
    time.run(20_000);
    stream.add(parent.from, parent.to, parent);
    stream.write(parent.from, 1);

    simulation.catchUp("from the child", item -> true);
  }
}
