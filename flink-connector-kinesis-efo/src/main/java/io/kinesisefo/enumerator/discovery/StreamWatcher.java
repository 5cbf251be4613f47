package io.kinesisefo.enumerator.discovery;

import io.kinesisefo.enumerator.consumer.ConsumerRegistration;
import io.kinesisefo.enumerator.discovery.Look.Verdict;
import io.kinesisefo.kinesis.CallPacer;
import io.kinesisefo.kinesis.Calls;
import io.kinesisefo.kinesis.FailureKind;
import io.kinesisefo.kinesis.FailureRules.Backoff;
import io.kinesisefo.kinesis.FailureRules.Confirmation;
import io.kinesisefo.kinesis.Kinesis;
import io.kinesisefo.kinesis.Kinesis.Reply;
import io.kinesisefo.kinesis.KinesisFailure;
import io.kinesisefo.loop.Loop;
import io.kinesisefo.split.Arn;
import io.kinesisefo.split.Shard;
import io.kinesisefo.split.ShardSplit;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Looks at one stream, at intervals and whenever a reader is refused. Looks never overlap.
 *
 * <ol>
 *   <li><b>Observe:</b> list the shards, and then describe the stream, which vouches for the list.
 *   <li><b>Judge:</b> {@link Look#judge} turns the answers into a verdict.
 *   <li><b>Confirm:</b> bad news counts only once three looks in a row have brought it.
 * </ol>
 *
 * <p>To a reader, a deleted stream, an expired shard and a deleted consumer are all "not found". A
 * look tells them apart in that order, and if it finds none the reply was wrong, and the reader
 * goes on. Coordinator thread only.
 */
@Internal
public final class StreamWatcher {
  private static final long PAUSE_MILLIS = 500;

  /** DescribeStreamSummary has a low rate for the whole account. */
  private static final int INTERVALS_PER_DESCRIBE = 10;

  /** Hears what has been confirmed. */
  interface Listener {
    /** The stream is there, and is the one that was being read. */
    void found(StreamWatcher watcher, Look look);

    /** No stream had this ARN at that time on our clock. */
    void gone(TrackedStream stream, KinesisFailure failure, long lookedAt);

    void recreated(TrackedStream stream);

    /** Its consumer or its unreadable splits may have changed. */
    void changed(StreamWatcher watcher);
  }

  private enum Step {
    LIST,
    DESCRIBE,
    FIND_CONSUMER
  }

  public final TrackedStream stream;
  public final UnreadableSplits unreadableSplits;

  /** Null when polling. */
  private final @Nullable ConsumerRegistration consumer;

  private final Kinesis kinesis;
  private final Calls calls;
  private final Loop loop;
  private final CallPacer describePacer;
  private final Listener listener;
  private final Backoff contradictions;
  private final Confirmation confirmation = new Confirmation();

  private final Set<Step> nextSteps = EnumSet.noneOf(Step.class);
  private final Set<Step> steps = EnumSet.noneOf(Step.class);

  /** True during a look, and in the pause after it. */
  private boolean busy;

  private long lookedAt;
  private Listing listing = new Listing();
  private Verdict lastVerdict = Verdict.IN_ORDER;

  StreamWatcher(
      TrackedStream stream,
      @Nullable ConsumerRegistration consumer,
      Kinesis kinesis,
      Calls calls,
      Loop loop,
      CallPacer describePacer,
      Listener listener) {
    this.stream = stream;
    this.consumer = consumer;
    this.kinesis = kinesis;
    this.calls = calls;
    this.loop = loop;
    this.describePacer = describePacer;
    this.listener = listener;
    contradictions = calls.newBackoff();
    unreadableSplits = new UnreadableSplits(stream);
  }

  void start(long intervalMillis) {
    if (!stream.isListed() && !stream.start().appearedLater) {
      calls.requireListingFrom(() -> kinesis.listingHost(Arn.of(stream.arn).region(), stream.arn));
    }
    if (consumer != null) {
      // This first search runs beside the looks, so that a slow registration delays no listing.
      consumer.find(this::setConsumer, failure -> request(Step.values()));
    }
    verify();
    if (stream.plan.followsReshards()) {
      lookEvery(intervalMillis, 1);
    }
  }

  void stop() {
    calls.cancel();
    if (consumer != null) {
      consumer.cancel();
    }
  }

  void verify() {
    request(Step.LIST, Step.DESCRIBE);
  }

  void listIfIdle() {
    if (!busy) {
      request(Step.LIST);
    }
  }

  /** Looks into a split that its reader cannot go on with. */
  public void investigate(ShardSplit split) {
    unreadableSplits.add(split);
    request(Step.values());
  }

  private void lookEvery(long intervalMillis, long count) {
    calls.after(
        intervalMillis,
        () -> {
          request(count % INTERVALS_PER_DESCRIBE == 0 ? Step.DESCRIBE : Step.LIST, Step.LIST);
          lookEvery(intervalMillis, count + 1);
        });
  }

  /** Makes sure that a look with these steps begins after this call. */
  private void request(Step... wanted) {
    nextSteps.addAll(List.of(wanted));
    if (!busy && !nextSteps.isEmpty()) {
      busy = true;
      steps.addAll(nextSteps);
      nextSteps.clear();
      lookedAt = loop.now();
      unreadableSplits.lookBegan();
      observe(new Look(listing));
    }
  }

  private void observe(Look look) {
    list(
        look,
        0,
        all -> {
          listing.add(all, loop.now());
          long startMillis = stream.hasPositions() ? 0 : stream.startMillis(listing);
          if (startMillis == 0 || !listing.hasClosedShards()) {
            describe(look);
            return;
          }
          // Only a listing that is filtered by time tells which were closed before the start.
          list(
              look,
              Math.min(startMillis, listing.serviceMillis),
              recent -> {
                listing.addFromStart(recent.value);
                describe(look);
              });
        });
  }

  private void list(Look look, long fromMillis, Consumer<Reply<List<Shard>>> onShards) {
    calls.list(
        token -> kinesis.listShards(stream.arn, fromMillis, token),
        0,
        reply -> {
          if (reply.value.isEmpty()) {
            String detail = "the listing is empty, although every stream has an open shard";
            look.failures.add(
                KinesisFailure.named(
                    "ListShards", stream.arn, "NoShards", detail, FailureKind.BAD_REPLY));
            describe(look);
          } else {
            onShards.accept(reply);
          }
        },
        failure -> isNotFound(failure, look, this::describe));
  }

  private void describe(Look look) {
    // A description may have to wait for its turn, so a first listing goes ahead without one.
    if (look.failures.isEmpty() && !(steps.contains(Step.DESCRIBE) && stream.isListed())) {
      confirm(look);
      return;
    }
    calls.after(
        describePacer.book(stream.arn),
        () ->
            calls.retry(
                () -> kinesis.describeStream(stream.arn),
                reply -> {
                  look.description = reply;
                  confirm(look);
                },
                failure -> isNotFound(failure, look, this::confirm)));
  }

  private static boolean isNotFound(KinesisFailure failure, Look look, Consumer<Look> next) {
    if (failure.kind() != FailureKind.NOT_FOUND) {
      return false;
    }
    look.failures.add(failure);
    next.accept(look);
    return true;
  }

  private void confirm(Look look) {
    Verdict verdict = look.judge(stream);
    if (verdict != lastVerdict) {
      confirmation.reset();
    }
    lastVerdict = verdict;
    listing = verdict == Verdict.INCOMPLETE ? look.listing : new Listing();

    if (verdict == Verdict.CONTRADICTORY) {
      lookAgain(contradictions.pauseAfter(look.failures.get(0)));
    } else if (verdict != Verdict.IN_ORDER && !confirmation.confirm()) {
      lookAgain(confirmation.pauseMillis());
    } else if (verdict == Verdict.RECREATED) {
      listener.recreated(stream);
    } else if (verdict == Verdict.GONE) {
      busy = false; // If the watcher is kept, the next interval looks whether the stream has come.
      listener.gone(stream, look.failures.get(0), lookedAt);
    } else {
      accept(look);
    }
  }

  private void accept(Look look) {
    lastVerdict = Verdict.IN_ORDER;
    listing = new Listing();
    listener.found(this, look);
    if (steps.contains(Step.DESCRIBE) && look.description == null) {
      describe(look);
      return;
    }
    if (consumer == null || !steps.contains(Step.FIND_CONSUMER)) {
      finish(look);
      return;
    }
    ConsumerRegistration registration = consumer;
    registration.find(
        arn -> {
          setConsumer(arn);
          finish(look);
        },
        failure -> {
          registration.failUnlessRegistering();
          lookAgain(contradictions.pauseAfter(failure));
        });
  }

  private void setConsumer(String consumerArn) {
    stream.setConsumer(consumerArn);
    listener.changed(this);
  }

  private void finish(Look look) {
    contradictions.succeeded(true);
    unreadableSplits.lookSucceeded(look.listing.serviceMillis);
    listener.changed(this);
    steps.clear();
    pause(PAUSE_MILLIS);
  }

  /** The steps of this look stay due. */
  private void lookAgain(long pauseMillis) {
    verify();
    pause(pauseMillis);
  }

  private void pause(long millis) {
    calls.after(
        millis,
        () -> {
          busy = false;
          request();
        });
  }
}
