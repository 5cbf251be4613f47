package io.kinesisefo.reader.feed;

import io.kinesisefo.config.SourceConfig;
import io.kinesisefo.kinesis.Batch;
import io.kinesisefo.kinesis.Calls;
import io.kinesisefo.kinesis.Delivery;
import io.kinesisefo.kinesis.FailureKind;
import io.kinesisefo.kinesis.FailureRules;
import io.kinesisefo.kinesis.Kinesis;
import io.kinesisefo.kinesis.KinesisFailure;
import io.kinesisefo.loop.Loop;
import io.kinesisefo.split.StartingPosition;
import org.jspecify.annotations.Nullable;

/** Polls one shard within the limits of GetRecords: five calls and 2 MiB a second. */
final class PollingFeed implements Feed {
  private static final long BYTES_PER_SECOND = 2 << 20;

  /** An iterator that waited this long under back-pressure may well have expired. */
  private static final long OLD_ITERATOR_MILLIS = 60_000;

  private final Owner owner;
  private final ByteBudget.Account budget;
  private final SourceConfig config;
  private final Kinesis kinesis;
  private final Loop loop;
  private final Calls calls;
  private final FailureRules.Backoff backoff;
  private final PollSize size;
  private @Nullable String iterator;
  private long lastCallAt;
  private @Nullable Delivery ready;

  /** True while a call or a pause is under way. */
  private boolean busy;

  private long reserved;
  private long notBefore;

  PollingFeed(
      Owner owner,
      ByteBudget.Account budget,
      SourceConfig config,
      Kinesis kinesis,
      FailureRules rules,
      Loop loop) {
    this.owner = owner;
    this.budget = budget;
    this.config = config;
    this.kinesis = kinesis;
    this.loop = loop;
    calls = rules.newCalls(owner);
    backoff = rules.newBackoff(owner, Kinesis.POLL_PACE_MILLIS);
    size = new PollSize(config.pollRecords);
  }

  @Override
  public @Nullable Delivery poll() {
    Delivery delivery = ready;
    if (delivery != null) {
      ready = null;
      reserved = 0;
    } else if (!busy) {
      step(loop.now());
    }
    return delivery;
  }

  @Override
  public boolean hasContinuations() {
    return false;
  }

  @Override
  public void onRoom() {
    owner.wake();
  }

  @Override
  public void reset() {
    calls.cancel();
    iterator = null;
    ready = null;
    budget.withdraw();
    endStep(0);
  }

  private void step(long now) {
    busy = true;
    if (now < notBefore) {
      calls.after(notBefore - now, () -> endStep(0));
    } else if (iterator == null) {
      getIterator(now);
    } else {
      getRecords(iterator, now);
    }
  }

  private void getIterator(long now) {
    StartingPosition start = owner.startingPosition();
    lastCallAt = now;
    calls.once(
        kinesis.shardIterator(owner.stream().arn, owner.shardId(), start),
        fresh -> {
          iterator = fresh;
          endStep(0);
        },
        failure -> failed(failure, start));
  }

  private void getRecords(String from, long now) {
    long bytes = size.bytesToReserve(budget);
    busy = budget.reserve(bytes);
    if (busy) {
      boolean old = now - lastCallAt > OLD_ITERATOR_MILLIS;
      reserved = bytes;
      lastCallAt = now;
      notBefore = now + Kinesis.POLL_PACE_MILLIS;
      calls.once(
          kinesis.getRecords(owner.stream().arn, from, size.recordLimit(bytes, now)),
          this::received,
          failure -> {
            if (old && failure.kind() == FailureKind.EXPIRED) {
              iterator = null;
              endStep(0);
            } else {
              failed(failure, null);
            }
          });
    }
  }

  private void received(Kinesis.Reply<Batch> reply) {
    Batch batch = reply.value;
    if (batch.isDeadEnd() && batch.records.isEmpty() && !owner.endsAtDeadEnd()) {
      String detail = "a reply has neither an iterator nor child shards";
      failed(
          KinesisFailure.named(
              "GetRecords", owner.stream().arn, DEAD_END, detail, FailureKind.BAD_REPLY),
          null);
      return;
    }
    long now = loop.now();
    long dataBytes = batch.dataBytes();
    notBefore = now + pauseAfter(batch, dataBytes);
    iterator = batch.next;
    backoff.succeeded(!batch.records.isEmpty());
    ready =
        new Delivery(batch, size.received(batch, dataBytes, now), reply.serviceMillis, now, now);
    endStep(ready.bytes);
  }

  private long pauseAfter(Batch batch, long dataBytes) {
    long required = Math.max(Kinesis.POLL_PACE_MILLIS, dataBytes * 1000 / BYTES_PER_SECOND);
    if (!batch.records.isEmpty()) {
      return Math.max(required, config.nonemptyPollIntervalMillis);
    }
    return batch.millisBehind == 0 ? Math.max(required, config.emptyPollIntervalMillis) : required;
  }

  private void failed(KinesisFailure failure, @Nullable StartingPosition start) {
    if (failure.kind().outlook() != FailureKind.Outlook.TRANSIENT) {
      iterator = null;
    }
    notBefore = loop.now() + backoff.pauseAfter(owner.failed(failure, start));
    endStep(0);
  }

  /** Ends a call or a pause, holding this much of the budget. */
  private void endStep(long bytes) {
    budget.add(bytes - reserved);
    reserved = bytes;
    busy = false;
    owner.wake();
  }
}
