package io.kinesisefo.enumerator.consumer;

import io.kinesisefo.config.ConsumerConfig;
import io.kinesisefo.kinesis.FailureKind;
import io.kinesisefo.kinesis.KinesisFailure;
import io.kinesisefo.loop.Loop;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Deregisters {@code JOB_MANAGED} consumers. The loop no longer runs, so it blocks its caller. */
final class ConsumerCleanup {
  private static final Logger LOG = LoggerFactory.getLogger(ConsumerCleanup.class);
  private static final long RETRY_PAUSE_MILLIS = 250;

  private ConsumerCleanup() {}

  static void run(ConsumerConfig config, List<ConsumerRegistration> consumers, Loop loop) {
    long ours = consumers.stream().filter(ConsumerRegistration::isOurs).count();
    try {
      deregister(consumers, loop, loop.now() + config.deregisterTimeoutMillis);
      if (ours > 0) {
        LOG.info("Deregistered the consumer {} from {} stream(s).", config.name, ours);
      }
    } catch (ExecutionException | TimeoutException e) {
      LOG.warn("The consumer {} may still be registered, and billed.", config.name, e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private static void deregister(List<ConsumerRegistration> consumers, Loop loop, long deadline)
      throws ExecutionException, TimeoutException, InterruptedException {
    while (true) {
      try {
        CompletableFuture.allOf(
                consumers.stream()
                    .map(ConsumerRegistration::deregisterIfOurs)
                    .toArray(CompletableFuture<?>[]::new))
            .get(deadline - loop.now(), TimeUnit.MILLISECONDS);
        return;
      } catch (ExecutionException e) {
        boolean lasts =
            KinesisFailure.in(e)
                .filter(f -> f.kind().outlook() == FailureKind.Outlook.NEEDS_OPERATOR)
                .isPresent();
        if (lasts || loop.now() >= deadline) {
          throw e;
        }
        Thread.sleep(RETRY_PAUSE_MILLIS);
      }
    }
  }
}
