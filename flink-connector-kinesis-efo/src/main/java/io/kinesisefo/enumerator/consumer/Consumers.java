package io.kinesisefo.enumerator.consumer;

import io.kinesisefo.config.ConsumerConfig;
import io.kinesisefo.config.ConsumerName;
import io.kinesisefo.kinesis.CallPacer;
import io.kinesisefo.kinesis.FailureKind;
import io.kinesisefo.kinesis.FailureRules;
import io.kinesisefo.kinesis.Kinesis;
import io.kinesisefo.loop.Loop;
import io.kinesisefo.loop.SparingLog;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The source's consumers on all streams: it makes each stream's {@link ConsumerRegistration}, and
 * deregisters those that are this job's own. Kinesis does not say who uses a consumer, so only two
 * kinds count as that: one with the job's id in its name, and one that the job has registered.
 *
 * <p>The coordinator thread owns it, except for {@link #close}.
 */
@Internal
public final class Consumers implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Consumers.class);

  /** The restored job's consumers that are still to be removed. */
  private final Set<String> retiring = ConcurrentHashMap.newKeySet();

  /** By stream ARN. The thread that closes the enumerator reads this too. */
  private final Map<String, ConsumerRegistration> registrations = new ConcurrentHashMap<>();

  private final @Nullable ConsumerConfig config;
  private final Kinesis kinesis;
  private final FailureRules rules;
  private final Loop loop;
  private final SparingLog log;
  private final CallPacer registerPacer;

  /** The config has no placeholders any more, and is null when polling. */
  public Consumers(
      @Nullable ConsumerConfig config,
      Kinesis kinesis,
      FailureRules rules,
      Loop loop,
      SparingLog log) {
    this.config = config;
    this.kinesis = kinesis;
    this.rules = rules;
    this.loop = loop;
    this.log = log.of(Consumers.class);
    registerPacer = new CallPacer(loop, 4); // It leaves some of the account's rate to others.
  }

  /**
   * Null when polling. It outlasts a re-creation, since it may have registered on the new stream.
   */
  public @Nullable ConsumerRegistration on(String streamArn) {
    ConsumerConfig consumer = config;
    return consumer == null
        ? null
        : registrations.computeIfAbsent(
            streamArn,
            arn ->
                new ConsumerRegistration(
                    consumer, arn, kinesis, rules.newCalls(arn), loop, log, registerPacer));
  }

  /** A stream's consumers are deleted with it. */
  public void streamGone(String streamArn) {
    registrations.remove(streamArn);
  }

  /** What a checkpoint keeps. It claims a chosen name only if the job has it on every stream. */
  public @Nullable String snapshot() {
    if (config == null) {
      return null;
    }
    boolean isClaim = config.deregister && !config.isUnique;
    boolean hasAll =
        !isClaim || registrations.values().stream().allMatch(ConsumerRegistration::isOurs);
    return hasAll ? config.stored : null;
  }

  /**
   * Settles what becomes of a stream's consumer that a checkpoint has kept. One with another job's
   * id is deregistered. If that job still runs, it registers it again, and loses nothing.
   */
  public void restore(String stored, String streamArn, boolean isStillRead) {
    ConsumerRegistration registration = isStillRead ? on(streamArn) : null;
    if (config != null
        && registration != null
        && config.deregister
        && stored.equals(config.stored)) {
      registration.claim();
      return;
    }
    if (ConsumerName.isMark(stored) || (registration != null && registration.uses(stored))) {
      return;
    }
    if (ConsumerName.hasJobId(stored)) {
      retire(streamArn, stored);
    } else {
      log.warnOfEach(
          "consumers that may be left",
          ("The consumer " + stored + " of " + streamArn + " stays registered, and billed, ")
              + "as a job with that name may still run. Deregister it if none does.");
    }
  }

  private void retire(String streamArn, String name) {
    String former = "consumer " + name + " of " + streamArn + ", which the restored job had";
    retiring.add(former);
    rules
        .newCalls("the removal of the " + former)
        .retry(
            () -> kinesis.deregisterConsumer(streamArn, name).thenApply(done -> true),
            done -> {
              retiring.remove(former);
              log.info("deregistered consumers", "Deregistered the " + former + ".");
            },
            failure -> {
              if (failure.isTransient()) {
                return false;
              }
              retiring.remove(former);
              if (failure.kind() != FailureKind.NOT_FOUND) {
                log.warnOfEach(
                    "consumers that may be left",
                    ("The " + former + ", may still be registered, and billed. ")
                        + failure.getMessage());
              }
              return true;
            });
  }

  /** Deregisters {@code JOB_MANAGED} consumers. The loop no longer runs, so this blocks. */
  @Override
  public void close() {
    // No later restore knows of these, since a checkpoint has only this job's name.
    retiring.forEach(former -> LOG.warn("The {}, may still be registered, and billed.", former));
    if (config != null && config.deregister) {
      ConsumerCleanup.run(config, List.copyOf(registrations.values()), loop);
    }
  }
}
