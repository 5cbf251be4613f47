package io.kinesisefo.emulator;

import java.time.Instant;
import java.util.HashMap;
import java.util.Map;

/** A registered consumer and its latest subscription to each shard. Thread-safe. */
final class Consumer {
  enum Status {
    CREATING,
    ACTIVE,
    DELETING,
    GONE
  }

  final String name;
  final String arn;
  final Instant created;
  private final Settings settings;
  private final Map<String, Subscription> latest = new HashMap<>();
  private Status status;
  private long changedNanos = System.nanoTime();

  Consumer(String streamArn, String name, Instant created, Status status, Settings settings) {
    this.name = name;
    this.arn = streamArn + "/consumer/" + name + ":" + created.getEpochSecond();
    this.created = created;
    this.status = status;
    this.settings = settings;
  }

  synchronized Status status() {
    if (System.nanoTime() - changedNanos >= settings.consumerTransition().toNanos()) {
      if (status == Status.CREATING) {
        status = Status.ACTIVE;
      } else if (status == Status.DELETING) {
        status = Status.GONE;
      }
    }
    return status;
  }

  synchronized void deregister() {
    if (status == Status.CREATING || status == Status.ACTIVE) {
      status = Status.DELETING;
      changedNanos = System.nanoTime();
    }
  }

  /** Gives a shard to a new subscription, by the takeover rules. */
  synchronized void admit(Subscription next) {
    if (status() != Status.ACTIVE) {
      throw ApiException.inUse("Consumer " + arn + " is not ACTIVE.");
    }
    Subscription previous = latest.get(next.shard.id);
    if (previous != null) {
      ApiException inUse =
          ApiException.inUse(
              "Another active subscription exists for consumer "
                  + arn
                  + " and shard "
                  + next.shard.id
                  + ".");
      boolean freed = previous.cancelled && settings.cancelFreesTakeoverWindow();
      if (!freed
          && System.nanoTime() - previous.startedNanos < settings.takeoverWindow().toNanos()) {
        if (!settings.earlyCallFailsBoth()) {
          throw inUse;
        }
        previous.evict(inUse);
        next.doom(inUse);
      } else {
        previous.evict(settings.quietTakeover() ? null : inUse);
      }
      next.follow(previous);
    }
    latest.put(next.shard.id, next);
  }

  Struct describe() {
    Status now = status();
    return new Struct()
        .with("ConsumerName", name)
        .with("ConsumerARN", arn)
        .with("ConsumerStatus", (now == Status.GONE ? Status.DELETING : now).name())
        .with("ConsumerCreationTimestamp", created);
  }
}
