package io.kinesisefo.reader.feed;

import static java.util.Objects.requireNonNull;

import io.kinesisefo.config.SourceConfig;
import io.kinesisefo.kinesis.Batch;
import io.kinesisefo.kinesis.Delivery;
import io.kinesisefo.kinesis.FailureKind;
import io.kinesisefo.kinesis.FailureRules;
import io.kinesisefo.kinesis.Kinesis;
import io.kinesisefo.kinesis.KinesisFailure;
import io.kinesisefo.loop.Loop;
import io.kinesisefo.loop.SparingLog;
import io.kinesisefo.metrics.ReaderMetrics;
import io.kinesisefo.metrics.ReaderMetrics.Resubscription;
import io.kinesisefo.split.StartingPosition;
import io.kinesisefo.wire.Frames;
import org.jspecify.annotations.Nullable;

/** Keeps one subscription going for a shard. However one ends, the next begins here, paced. */
final class SubscriptionFeed implements Feed {
  /** Kinesis allows one call a second for a consumer's shard. */
  private static final long PACE_MILLIS = 1_000;

  /** Our own last call causes ResourceInUseException for five seconds, and no longer. */
  private static final long OWN_USE_MILLIS = 6_000;

  /** Kinesis lets a call take over once the last one is five seconds old. */
  private static final long TAKEOVER_MILLIS = 5_500;

  /** A subscription that expires has lasted five minutes. */
  private static final long EARLY_END_MILLIS = 30_000;

  private final Owner owner;
  private final ByteBudget.Account budget;
  private final SourceConfig config;
  private final Kinesis kinesis;
  private final Loop loop;
  private final SparingLog log;
  private final ReaderMetrics metrics;
  private final FailureRules.Backoff backoff;
  private @Nullable ShardSubscription subscription;
  private StartingPosition start = StartingPosition.TRIM_HORIZON;
  private String consumerArn = "";
  private int events;
  private long firstEventAt;
  private boolean hadRecords;
  private long lastOpenedAt = -1;
  private long notBefore;

  SubscriptionFeed(
      Owner owner,
      ByteBudget.Account budget,
      SourceConfig config,
      Kinesis kinesis,
      FailureRules rules,
      Loop loop,
      SparingLog log,
      ReaderMetrics metrics) {
    this.owner = owner;
    this.budget = budget;
    this.config = config;
    this.kinesis = kinesis;
    this.loop = loop;
    this.log = log.of(SubscriptionFeed.class);
    this.metrics = metrics;
    backoff = rules.newBackoff(owner, PACE_MILLIS);
  }

  @Override
  public boolean hasContinuations() {
    return true;
  }

  @Override
  public @Nullable Delivery poll() {
    ShardSubscription current = subscription;
    if (current == null) {
      subscribeIfDue();
      return null;
    }
    try {
      Delivery delivery = current.poll();
      if (delivery != null) {
        return accept(delivery);
      }
      if (current.isOver() && !hadRecords && loop.now() - current.openedAt() < EARLY_END_MILLIS) {
        owner.endedEarly();
      }
      if (current.isOver() && events == 0) {
        throw Frames.cutShort(consumerArn, "the response ended without an event");
      }
      if (current.isOver()) {
        drop(current, Resubscription.EXPIRED, PACE_MILLIS);
      }
    } catch (KinesisFailure found) {
      KinesisFailure failure = current.identify(found);
      warnOfKnownCause(current, failure);
      drop(current, causeOf(current, failure), backoff.pauseAfter(owner.failed(failure, start)));
    }
    return null;
  }

  @Override
  public void onRoom() {
    if (subscription != null) {
      subscription.pull();
    }
  }

  /**
   * An event bears no time and may have waited long, so only a new subscription's Date is proof.
   */
  @Override
  public void proveAfter(long millis, Runnable onRenewal) {
    ShardSubscription current = subscription;
    if (current == null || !config.makesWatermarks()) {
      return;
    }

    // The pause after the first event lets a shard's end show that is right behind it.
    long earliest = Math.max(current.openedAt() + TAKEOVER_MILLIS, firstEventAt + PACE_MILLIS);
    int eventsBefore = events;
    loop.schedule(
        Math.max(millis, earliest - loop.now()),
        () -> {
          if (subscription == current && events == eventsBefore && current.isSilent()) {
            onRenewal.run();
            reset();
          }
        });
  }

  @Override
  public void reset() {
    if (subscription != null) {
      drop(subscription, null, PACE_MILLIS);
    }
  }

  /** How long the subscription has been open if it now waits for Kinesis alone, and otherwise 0. */
  long ageIfWaiting() {
    return subscription != null && subscription.waitsForKinesis()
        ? loop.now() - subscription.openedAt()
        : 0;
  }

  private void subscribeIfDue() {
    if (loop.now() >= notBefore) {
      consumerArn = requireNonNull(owner.stream().consumerArn);
      start = owner.startingPosition();
      events = 0;
      hadRecords = false;
      subscription = new ShardSubscription(config, loop, consumerArn, budget, owner::wake);
      subscription.open(kinesis, owner.shardId(), start);
    }
  }

  private Delivery accept(Delivery delivery) {
    Batch batch = delivery.batch;
    if (batch.isDeadEnd() && batch.records.isEmpty()) {
      budget.release(delivery.bytes);
      String detail = "an event has neither a continuation number nor child shards";
      throw KinesisFailure.named(
          "SubscribeToShard", consumerArn, DEAD_END, detail, FailureKind.BAD_REPLY);
    }
    hadRecords |= !batch.records.isEmpty();
    firstEventAt = events == 0 ? delivery.receivedAt : firstEventAt;
    // One empty event before each failure is no progress.
    if (++events > 1 || !batch.records.isEmpty()) {
      backoff.succeeded(!batch.records.isEmpty());
    }
    return delivery;
  }

  /** The delay counts from Kinesis's answer, so a long subscription is renewed at once. */
  private void drop(ShardSubscription current, @Nullable Resubscription cause, long delayMillis) {
    long now = loop.now();
    current.close();
    subscription = null;
    lastOpenedAt = Math.max(lastOpenedAt, current.openedAt());
    notBefore = (current.openedAt() < 0 ? now : current.openedAt()) + delayMillis;
    loop.schedule(notBefore - now, owner::wake);
    if (cause != null) {
      metrics.resubscribed(cause);
    }
  }

  private void warnOfKnownCause(ShardSubscription current, KinesisFailure failure) {
    boolean notOurs = lastOpenedAt >= 0 && loop.now() - lastOpenedAt > OWN_USE_MILLIS;
    if (failure.kind() == FailureKind.IN_USE && (current.openedAt() >= 0 || notOurs)) {
      log.warn(
          "shared consumer",
          ("Another job seems to share the consumer " + consumerArn + " and has taken over ")
              + (owner + ". The two will keep evicting each other. ")
              + "Give each job its own source.efo.consumer.name.");
    } else if (failure.type().equals(ShardSubscription.STALLED)) {
      log.warn("stall", "Subscribing again to " + owner + ": " + failure.getMessage());
    }
  }

  private static Resubscription causeOf(ShardSubscription current, KinesisFailure failure) {
    if (failure.type().equals(ShardSubscription.STALLED)) {
      return Resubscription.STALLED;
    }
    return current.openedAt() < 0 ? Resubscription.REFUSED : Resubscription.BROKEN;
  }
}
