package io.kinesisefo.reader.feed;

import io.kinesisefo.config.SourceConfig;
import io.kinesisefo.kinesis.Batch;
import io.kinesisefo.kinesis.Calls;
import io.kinesisefo.kinesis.Delivery;
import io.kinesisefo.kinesis.FailureRules;
import io.kinesisefo.kinesis.Kinesis;
import io.kinesisefo.kinesis.KinesisFailure;
import io.kinesisefo.kinesis.WireRecord;
import io.kinesisefo.loop.Loop;
import io.kinesisefo.loop.SparingLog;
import io.kinesisefo.split.StartingPosition;
import org.jspecify.annotations.Nullable;

/**
 * A subscription that takes turns with one large poll, while its shard is behind and waits for
 * Kinesis. The two have separate quotas. Without {@code source.efo.poll-when-behind} it only counts
 * the turns that it could have taken, and in time says so.
 *
 * <p>The poll goes on from the last event. The subscription stays open, unread, until the poll has
 * brought records. So a poll that fails costs only its time, and the owner never hears of it.
 */
final class CatchUpFeed implements Feed {
  /** A subscription blocks the next for this long, and so does a full poll. */
  private static final long TURN_MILLIS = 5_000;

  private static final long LONGEST_BACKOFF_MILLIS = 160_000;

  // The hint comes after five minutes at this lag or more.
  private static final long HINT_LAG_MILLIS = 60_000;
  private static final int HINT_TURNS = 60;

  private final SubscriptionFeed subscription;
  private final Owner owner;
  private final ByteBudget.Account budget;
  private final Kinesis kinesis;
  private final Loop loop;
  private final SparingLog log;
  private final Calls calls;
  private final PollSize size;
  private final boolean mayPoll;
  private final long leastLagMillis;

  /** The last record's number, if the last event was behind and no turn has followed it. */
  private @Nullable String behindAt;

  private int recordsInEvent;
  private long nextTurnAt;
  private long backoffMillis = TURN_MILLIS;
  private int turnsBehind;

  /** The budget that is held for a poll under way, or for its reply. Otherwise 0. */
  private long reserved;

  private @Nullable Delivery reply;

  CatchUpFeed(
      SubscriptionFeed subscription,
      Owner owner,
      ByteBudget.Account budget,
      SourceConfig config,
      Kinesis kinesis,
      FailureRules rules,
      Loop loop,
      SparingLog log) {
    this.subscription = subscription;
    this.owner = owner;
    this.budget = budget;
    this.kinesis = kinesis;
    this.loop = loop;
    this.log = log.of(CatchUpFeed.class);
    calls = rules.newCalls(owner);
    size = new PollSize(config.pollRecords);
    mayPoll = config.pollWhenBehindMillis != SourceConfig.NEVER;
    leastLagMillis = mayPoll ? config.pollWhenBehindMillis : HINT_LAG_MILLIS;
  }

  @Override
  public @Nullable Delivery poll() {
    Delivery polled = reply;
    if (polled != null) {
      reply = null;
      reserved = 0;
      return polled;
    }
    if (reserved > 0) {
      return null;
    }
    Delivery event = subscription.poll();
    if (event != null) {
      noteLag(event);
    } else if (behindAt != null
        && loop.now() >= nextTurnAt
        && subscription.ageIfWaiting() >= TURN_MILLIS) {
      takeTurn(behindAt);
    }
    return event;
  }

  @Override
  public boolean hasContinuations() {
    return true;
  }

  @Override
  public void onRoom() {
    subscription.onRoom();
  }

  @Override
  public void proveAfter(long millis, Runnable onRenewal) {
    subscription.proveAfter(millis, onRenewal);
  }

  @Override
  public void reset() {
    behindAt = null;
    reply = null;
    subscription.reset();
    endPoll(0);
  }

  /**
   * It goes by the records' age, as Kinesis may report no lag with records or in a closed shard.
   */
  private void noteLag(Delivery event) {
    Batch batch = event.batch;
    behindAt = null;
    recordsInEvent = batch.records.size();
    if (recordsInEvent == 0) {
      return;
    }
    WireRecord last = batch.records.get(recordsInEvent - 1);
    long serviceMillis = event.latestMillis - 1000;
    if (serviceMillis - last.arrivalMillis() <= leastLagMillis) {
      turnsBehind = 0;
    } else if (loop.now() >= nextTurnAt) {
      behindAt = last.sequenceNumber();
      size.received(batch, batch.dataBytes(), loop.now());
    }
  }

  private void takeTurn(String number) {
    behindAt = null;
    long bytes = Math.min(budget.spare(), PollSize.FULL_REPLY_BYTES);
    int limit = size.recordLimit(bytes, loop.now());
    if (limit <= recordsInEvent) {
      return; // The subscription brings as much with its next event.
    }
    nextTurnAt = loop.now() + TURN_MILLIS;
    if (mayPoll) {
      startPoll(number, bytes, limit);
    } else if (++turnsBehind == HINT_TURNS) {
      log.warn(
          "slow catch-up",
          ("For five minutes " + owner + " has been behind, and has waited for its subscription. ")
              + "To catch up faster, set source.efo.poll-when-behind, for example to 1min. "
              + "That also uses the quota of GetRecords, which the stream's other readers share.");
    }
  }

  private void startPoll(String number, long bytes, int limit) {
    String arn = owner.stream().arn;
    reserved = bytes;
    budget.add(bytes);
    calls.once(
        kinesis.shardIterator(arn, owner.shardId(), StartingPosition.after(number)),
        iterator ->
            calls.once(kinesis.getRecords(arn, iterator, limit), this::received, this::failed),
        this::failed);
    // By then the subscription would have brought as much.
    calls.after(TURN_MILLIS, () -> backOff("no reply came within five seconds"));
  }

  private void received(Kinesis.Reply<Batch> answer) {
    Batch batch = answer.value;
    long now = loop.now();
    if (batch.records.isEmpty()) {
      endPoll(0);
      return;
    }
    subscription.reset();
    backoffMillis = TURN_MILLIS;
    nextTurnAt = now + TURN_MILLIS;
    long bytes = size.received(batch, batch.dataBytes(), now);
    // A subscription cannot go on from an iterator.
    Batch polled = batch.endsShard() ? batch : Batch.partOfShard(batch.records, batch.millisBehind);
    reply = new Delivery(polled, bytes, answer.serviceMillis, now, now);
    endPoll(bytes);
  }

  private void failed(KinesisFailure failure) {
    backOff(failure.getMessage() + (failure.isTransient() ? "" : ". " + failure.remedy()));
  }

  private void backOff(String cause) {
    backoffMillis = Math.min(2 * backoffMillis, LONGEST_BACKOFF_MILLIS);
    nextTurnAt = loop.now() + backoffMillis;
    log.warn(
        "extra poll",
        ("The subscription to " + owner + " goes on alone for " + backoffMillis / 1000 + " s, ")
            + ("as a poll for source.efo.poll-when-behind has failed: " + cause));
    endPoll(0);
  }

  /** Forgets the calls, and goes on holding this much of the budget. */
  private void endPoll(long bytes) {
    calls.cancel();
    budget.add(bytes - reserved);
    reserved = bytes;
    owner.wake();
  }
}
