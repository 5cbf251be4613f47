package io.kinesisefo.enumerator.consumer;

import io.kinesisefo.config.ConsumerConfig;
import io.kinesisefo.kinesis.CallPacer;
import io.kinesisefo.kinesis.Calls;
import io.kinesisefo.kinesis.FailureKind;
import io.kinesisefo.kinesis.FailureRules.Backoff;
import io.kinesisefo.kinesis.FailureRules.Confirmation;
import io.kinesisefo.kinesis.Kinesis;
import io.kinesisefo.kinesis.Kinesis.ConsumerSummary;
import io.kinesisefo.kinesis.KinesisFailure;
import io.kinesisefo.loop.Loop;
import io.kinesisefo.loop.SparingLog;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.flink.annotation.Internal;
import org.apache.flink.util.FlinkRuntimeException;

/** Finds or registers one stream's consumer, and waits until it is ACTIVE. */
@Internal
public final class ConsumerRegistration {
  private static final long WARN_AFTER_MILLIS = 30_000;

  /** The quota's error also comes while five consumers are CREATING, which passes. */
  private static final long QUOTA_PATIENCE_MILLIS = 120_000;

  private final ConsumerConfig config;
  private final String streamArn;
  private final String nameOrArn;
  private final Kinesis kinesis;
  private final Calls calls;
  private final Loop loop;
  private final SparingLog log;
  private final CallPacer registerPacer;

  /** Whether the next consumer that is found counts as registered by this job. */
  private boolean claimsNext;

  /** The ARN of the last one that does. A consumer that is registered again gets another. */
  private String ownArn = "";

  /** Whether to deregister it. The thread that closes the enumerator reads this too. */
  private volatile boolean ours;

  /** The last call to register it. That thread reads this too. */
  private volatile CompletableFuture<?> registering = CompletableFuture.completedFuture(null);

  private String activeArn = "";

  ConsumerRegistration(
      ConsumerConfig config,
      String streamArn,
      Kinesis kinesis,
      Calls calls,
      Loop loop,
      SparingLog log,
      CallPacer registerPacer) {
    this.config = config;
    this.streamArn = streamArn;
    this.nameOrArn = config.nameOrArn(streamArn);
    this.kinesis = kinesis;
    this.calls = calls;
    this.loop = loop;
    this.log = log.of(ConsumerRegistration.class);
    this.registerPacer = registerPacer;
  }

  /**
   * Starts a search, in place of any earlier one.
   *
   * @param onActive gets the consumer's ARN
   * @param onMissing runs if there is no consumer and none can be registered. The stream may be
   *     gone.
   */
  public void find(Consumer<String> onActive, Consumer<KinesisFailure> onMissing) {
    calls.cancel();
    new Search(onActive, onMissing).describe();
  }

  public void cancel() {
    calls.cancel();
  }

  /** For a consumer that is missing although its stream exists. */
  public void failUnlessRegistering() {
    if (!config.register) {
      throw new FlinkRuntimeException(
          ("The consumer " + nameOrArn + " does not exist on " + streamArn + ", or was deleted. ")
              + (config.arns.isEmpty()
                  ? "With source.efo.lifecycle SELF_MANAGED the source never registers one. "
                      + "Register it, or set source.efo.lifecycle to PERSISTENT."
                  : "Register it, and put its new ARN in source.efo.consumer.arn."));
    }
  }

  /** The job has registered the consumer, or may have. */
  void claim() {
    claimsNext = true;
    ours = true;
  }

  boolean isOurs() {
    return ours;
  }

  boolean uses(String name) {
    return config.nameOn(streamArn).equals(name);
  }

  /** Any thread. */
  CompletableFuture<?> deregisterIfOurs() {
    if (!ours) {
      return CompletableFuture.completedFuture(null);
    }
    // A "not found" proves nothing if this call may have overtaken the one that registers it.
    boolean answered = registering.isDone();
    return kinesis
        .deregisterConsumer(streamArn, nameOrArn)
        .whenComplete((done, error) -> ours = error != null && !(answered && isNotFound(error)));
  }

  private static boolean isNotFound(Throwable error) {
    return KinesisFailure.in(error).filter(f -> f.kind() == FailureKind.NOT_FOUND).isPresent();
  }

  private void logIfNew(String consumerArn) {
    if (!consumerArn.equals(activeArn)) {
      activeArn = consumerArn;
      log.info(
          "consumers",
          ("Subscribing as the consumer " + consumerArn)
              + (consumerArn.equals(ownArn)
                  ? ", which the source has registered. "
                  : ", which was there. ")
              + (ours && config.deregister
                  ? "It is deregistered when the job ends."
                  : "It stays registered, and billed, when the job ends."));
    }
  }

  private final class Search {
    private final Consumer<String> onActive;
    private final Consumer<KinesisFailure> onMissing;
    private final Confirmation absence = new Confirmation();
    private final Backoff refusals = calls.newBackoff();
    private final long startedAt = loop.now();
    private long overQuotaSince = Long.MAX_VALUE;

    Search(Consumer<String> onActive, Consumer<KinesisFailure> onMissing) {
      this.onActive = onActive;
      this.onMissing = onMissing;
    }

    void describe() {
      calls.retry(
          () -> kinesis.describeConsumer(streamArn, nameOrArn), this::found, this::isMissing);
    }

    private boolean isMissing(KinesisFailure failure) {
      if (failure.kind() != FailureKind.NOT_FOUND) {
        return false;
      }
      if (config.register) {
        calls.after(registerPacer.book(streamArn), this::register);
      } else if (absence.confirm()) {
        onMissing.accept(failure);
      } else {
        calls.after(absence.pauseMillis(), this::describe);
      }
      return true;
    }

    private void register() {
      boolean claimedBefore = claimsNext;
      claim(); // This comes first, as the answer may never be heard.
      CompletableFuture<ConsumerSummary> call = kinesis.registerConsumer(streamArn, nameOrArn);
      registering = call;
      calls.once(call, this::found, failure -> refused(failure, claimedBefore));
    }

    /** Each new attempt looks for the consumer first, as one "not found" may have been wrong. */
    private void refused(KinesisFailure failure, boolean claimedBefore) {
      // An attempt that got no clear answer may have worked, and be the cause of this refusal.
      claimsNext = claimedBefore || failure.kind() == FailureKind.RETRYABLE;
      ours = claimsNext || !ownArn.isEmpty();
      if (failure.kind() == FailureKind.IN_USE) {
        warnIfSlow("the consumer " + nameOrArn + " of " + streamArn + ", whose name is in use");
        calls.after(1000, this::describe);
      } else if (failure.kind() == FailureKind.NOT_FOUND) {
        onMissing.accept(failure);
      } else {
        failIfLongOverQuota(failure);
        calls.after(refusals.pauseAfter(failure), this::describe);
      }
    }

    /** Kinesis has one error for the quota and for the call rate. Only its message tells which. */
    private void failIfLongOverQuota(KinesisFailure failure) {
      if (!failure.type().equals("LimitExceededException")
          || failure.toString().toLowerCase(Locale.ROOT).contains("rate exceeded")) {
        return;
      }
      overQuotaSince = Math.min(overQuotaSince, loop.now());
      if (loop.now() - overQuotaSince > QUOTA_PATIENCE_MILLIS) {
        throw new FlinkRuntimeException(
            failure.getMessage()
                + ". The stream may have all the consumers that it is allowed. Deregister one, "
                + "end a job that has its own, or set source.reader.type to POLLING.",
            failure);
      }
    }

    private void found(ConsumerSummary consumer) {
      ownArn = claimsNext ? consumer.arn : ownArn;
      claimsNext = false;
      ours = config.isUnique || consumer.arn.equals(ownArn);
      if (consumer.status.equals("ACTIVE")) {
        logIfNew(consumer.arn);
        onActive.accept(consumer.arn);
        return;
      }
      absence.reset();
      warnIfSlow(consumer.arn + ", which is " + consumer.status);
      calls.after(Math.min(1000, 100 + (loop.now() - startedAt) / 4), this::describe);
    }

    private void warnIfSlow(String what) {
      if (loop.now() - startedAt > WARN_AFTER_MILLIS) {
        log.warn("consumer", "Still waiting for " + what + ".");
      }
    }
  }
}
