package io.kinesisefo.enumerator.consumer;

import static org.assertj.core.api.Assertions.assertThat;

import io.kinesisefo.testing.Concurrent;
import io.kinesisefo.testing.FaultTest;
import io.kinesisefo.testing.Job;
import io.kinesisefo.testing.Sources;
import java.nio.file.Path;
import java.time.Duration;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Who registers and deregisters the consumer, and what happens when it goes. */
class ConsumerITCase extends FaultTest {
  private static final String LIFECYCLE = "source.efo.lifecycle=";
  private static final String REGISTER = "RegisterStreamConsumer";
  private static final String DEREGISTER = "DeregisterStreamConsumer";

  @ParameterizedTest
  @Concurrent
  @CsvSource({
    "PERSISTENT, false, 1, 0",
    "JOB_MANAGED, false, 1, 1",
    "JOB_MANAGED, true, 0, 0",
    "SELF_MANAGED, true, 0, 0"
  })
  void registersAndDeregistersAsItsLifecycleSays(
      String lifecycle, boolean exists, int registrations, int deregistrations) throws Exception {
    createStream(2);
    if (exists) {
      stream.registerConsumer(Sources.CONSUMER);
    }
    Job job = run(new Job(probe.watch(source(LIFECYCLE + lifecycle))));
    writeAndRead(job, 200);

    job.close();

    Awaitility.await().atMost(Job.PATIENCE).until(() -> probe.calls("SplitEnumerator.close") > 0);
    assertThat(emulator.calls(REGISTER)).hasSize(registrations);
    assertThat(emulator.calls(DEREGISTER)).hasSize(deregistrations);
  }

  @Test
  @Concurrent
  void deregistersThoughTheFirstCallIsThrottled() throws Exception {
    createStream(1);
    faults.refuse(DEREGISTER, "LimitExceededException").times(1);
    Job job = run(new Job(probe.watch(source(LIFECYCLE + "JOB_MANAGED"))));
    writeAndRead(job, 200);

    job.close();

    Awaitility.await().atMost(Job.PATIENCE).until(() -> probe.calls("SplitEnumerator.close") > 0);
    Awaitility.await().until(() -> stream.consumerNames().isEmpty());
  }

  @Test
  @Concurrent
  void deregistersWhatItRegisteredBeforeItKnewThatTheStreamWasAnother(@TempDir Path directory)
      throws Exception {
    createStream(1);
    Job first = run(job());
    writeAndRead(first, 10);
    String savepoint = stop(first, directory);
    emulator.deleteStream(name);
    emulator.shiftClock(Duration.ofMinutes(1));
    createStream(1);

    Job job = run(job(LIFECYCLE + "JOB_MANAGED", "source.on-data-loss=WARN").from(savepoint));
    writeAndRead(job, 10);
    job.close();

    Awaitility.await().atMost(Job.PATIENCE).until(() -> stream.consumerNames().isEmpty());
  }

  @Test
  @Concurrent
  void warnsOfAConsumerThatItMayNotDeregister() throws Exception {
    createStream(1);
    faults.refuse(DEREGISTER, "AccessDeniedException");
    Job job = run(job(LIFECYCLE + "JOB_MANAGED", "source.efo.consumer.name=" + name));
    writeAndRead(job, 200);

    job.close();

    Awaitility.await()
        .atMost(Job.PATIENCE)
        .until(() -> warnings().stream().anyMatch(w -> w.contains("may still be registered")));
  }

  @ParameterizedTest
  @Concurrent
  @ValueSource(strings = {"PERSISTENT", "JOB_MANAGED"})
  void registersADeletedConsumerAgainAndReadsOn(String lifecycle) throws Exception {
    createStream(3);
    Job job = run(job(LIFECYCLE + lifecycle));
    writeAndRead(job, 200);

    stream.deleteConsumer(Sources.CONSUMER);
    writeAndRead(job, 200);
    faults.expireSubscriptions();
    job.await(() -> refusals(SUBSCRIBE, "ResourceNotFoundException") > 0);

    writeAndRead(job, 200);
    assertThat(emulator.calls(REGISTER)).hasSize(2);
  }

  @ParameterizedTest
  @Concurrent
  @ValueSource(booleans = {false, true})
  void failsWhenAConsumerThatItDoesNotOwnIsDeleted(boolean byArn) throws Exception {
    createStream(2);
    String arn = stream.registerConsumer(Sources.CONSUMER);
    Job job =
        run(
            byArn
                ? job("source.efo.consumer.name=", "source.efo.consumer.arn=" + arn)
                : job(LIFECYCLE + "SELF_MANAGED"));
    writeAndRead(job, 200);

    stream.deleteConsumer(Sources.CONSUMER);
    faults.expireSubscriptions();

    assertThat(job.awaitFailure())
        .contains("does not exist on " + stream.arn() + ", or was deleted")
        .contains(byArn ? "source.efo.consumer.arn" : "SELF_MANAGED");
    assertThat(emulator.calls(REGISTER)).isEmpty();
  }

  @Test
  @Concurrent
  void failsAtOnceWithoutASelfManagedConsumer() throws Exception {
    createStream(1);

    assertThat(run(job(LIFECYCLE + "SELF_MANAGED")).awaitFailure())
        .contains("The consumer test does not exist", "set source.efo.lifecycle to PERSISTENT");
  }

  @ParameterizedTest
  @Concurrent
  @CsvSource({"PERSISTENT, 0", "JOB_MANAGED, 1"})
  void comesThroughFailoversWhileConsumersAreSlowToComeAndGo(String lifecycle, int deregistrations)
      throws Exception {
    createStream(2);
    emulator.settings().consumerTransition(Duration.ofMillis(1500));
    Job job = run(new Job(probe.watch(source(LIFECYCLE + lifecycle))).restarts(2));
    writeAndRead(job, 200);

    job.crash();
    writeAndRead(job, 200);
    assertThat(emulator.calls(DEREGISTER)).isEmpty();
    probe.failEnumerator();
    job.await(() -> job.starts() == 3);

    writeAndRead(job, 200);
    assertThat(emulator.calls(DEREGISTER)).hasSize(deregistrations);
    assertThat(emulator.calls(SUBSCRIBE)).allMatch(call -> call.error() == null);
  }
}
