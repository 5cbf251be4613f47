package io.kinesisefo.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** {@code -Dseeds=N} runs more seeds, and {@code -Dseed=N -Dseeds=1} replays one. */
class SimulationTest {
  @BeforeAll
  static void watchTheLog() {
    LogWatch.attach();
  }

  @AfterAll
  static void stopWatching() {
    LogWatch.detach();
  }

  @Test
  @Timeout(value = 1, unit = TimeUnit.DAYS)
  void keepsItsPromisesWhateverTheSeed() {
    long first = Long.getLong("seed", 0);
    long count = Long.getLong("seeds", 3000);
    Map<Long, String> failures = new ConcurrentSkipListMap<>();
    AtomicLong moves = new AtomicLong();
    AtomicLong withBothQuotas = new AtomicLong();
    LongStream.range(first, first + count)
        .parallel()
        .filter(seed -> failures.size() < 10)
        .forEach(
            seed -> {
              Simulation simulation = new Simulation(seed);
              try {
                simulation.run();
                moves.addAndGet(simulation.metrics.moves());
                Quotas quotas = simulation.world.quotas;
                if (quotas.recordsPerSecond > 0
                    && quotas.eventRecords > 0
                    && quotas.polledRecords > 10) {
                  withBothQuotas.incrementAndGet();
                }
              } catch (AssertionError | RuntimeException e) {
                if (count == 1) {
                  throw new AssertionError(simulation.describe(), e);
                }
                failures.put(
                    seed, e + "\n" + (Boolean.getBoolean("describe") ? simulation.describe() : ""));
              }
            });

    assertThat(failures).isEmpty();
    assertThat(withBothQuotas.get())
        .as("seeds that poll while they subscribe")
        .isGreaterThanOrEqualTo(count / 100);
    assertThat(moves.get())
        .as("moves, without which they go untested")
        .isGreaterThanOrEqualTo(count / 10);
  }

  @Test
  void repeatsItselfForOneSeed() {
    for (long seed = 0; seed < 50; seed++) {
      assertThat(nextRandomAfter(seed)).isEqualTo(nextRandomAfter(seed));
    }
  }

  private static long nextRandomAfter(long seed) {
    Simulation simulation = new Simulation(seed);
    simulation.run();
    return simulation.time.random.nextLong();
  }
}
