package io.kinesisefo.cli.demo;

import io.kinesisefo.kinesis.FailureKind;
import io.kinesisefo.kinesis.KinesisFailure;
import java.io.PrintWriter;
import java.math.BigInteger;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import org.apache.flink.util.function.SupplierWithException;
import software.amazon.awssdk.services.kinesis.model.SubscribeToShardEvent;

/**
 * Observes what AWS does not document, and the source therefore cannot assume. Each probe is small,
 * and one that fails only leaves its question open.
 */
final class OpenQuestions {
  /** Together far more than a subscription's window, and six seconds of a shard's writes. */
  private static final int BACKLOG_RECORDS = 60;

  private static final int RECORD_BYTES = 100_000;

  private final ProbedShard shard;
  private final Duration stall;
  private final List<String> consumers = new ArrayList<>();

  /** The sequence numbers of the backlog's records. */
  private final List<String> backlog = new ArrayList<>();

  private final List<SubscribeToShardEvent> backlogEvents = new ArrayList<>();
  private List<String> aroundEmptyEvent = List.of();

  OpenQuestions(Service service, DemoStream stream, Duration stall) {
    this.shard = new ProbedShard(service, stream);
    this.stall = stall;
  }

  /** Prints each answer as it is found. */
  void report(PrintWriter out) throws InterruptedException {
    ask(out, "How large are the events of a backlog?", this::eventSizes);
    ask(out, "Can MillisBehindLatest be 0 before the tip?", this::zeroLag);
    ask(out, "Does an empty event with no lag mean caught up?", this::emptyMeansCaughtUp);
    ask(out, "Do continuation numbers sort with records' numbers?", this::continuationOrder);
    ask(out, "Does GetShardIterator take a continuation number?", this::continuationIterator);
    ask(out, "What happens when reading stops for " + stall.toSeconds() + " s?", this::stalling);
    ask(out, "Does cancelling shorten the five-second rule?", this::cancelling);
    out.printf(
            "Still open: how promptly records are trimmed, and whether an expired parent stops"
                + " answering at once,%nwhich both take over 24 hours to see; and the sizes of"
                + " HTTP/2 frames, which the SDK hides.%n")
        .flush();
  }

  private static void ask(
      PrintWriter out, String question, SupplierWithException<String, InterruptedException> probe)
      throws InterruptedException {
    out.printf("  %s%n", question).flush();
    String answer;
    try {
      answer = probe.get();
    } catch (KinesisFailure | IllegalStateException e) {
      answer = "Not settled: " + e.getMessage();
    }
    out.printf("    %s.%n", answer).flush();
  }

  String eventSizes() throws InterruptedException {
    List<SubscribeToShardEvent> events = backlogEvents();
    int most = events.stream().mapToInt(event -> event.records().size()).max().orElseThrow();
    return String.format(
        Locale.ROOT,
        "Up to %,d bytes of data: %d records of %,d bytes came in %d events",
        most * RECORD_BYTES,
        BACKLOG_RECORDS,
        RECORD_BYTES,
        events.size());
  }

  String zeroLag() throws InterruptedException {
    List<SubscribeToShardEvent> events = backlogEvents();
    List<SubscribeToShardEvent> early = events.subList(0, events.size() - 1);
    if (early.isEmpty()) {
      return "Not settled: the whole backlog came in one event";
    }
    long zeros = early.stream().filter(event -> event.millisBehindLatest() == 0).count();
    return (zeros > 0 ? "Yes: " : "Not seen: ")
        + (zeros
            + " of "
            + early.size()
            + " events said 0 while stored records were still to come");
  }

  /** The source's watermarks rely on it. The probe reads across a quiet time that has passed. */
  String emptyMeansCaughtUp() throws InterruptedException {
    List<String> numbers = numbersAroundAnEmptyEvent();
    Predicate<SubscribeToShardEvent> claimsTip =
        event -> event.records().isEmpty() && event.millisBehindLatest() == 0;
    try (ProbeSubscription past = shard.open(consumer(0), numbers.get(0))) {
      return claimsTip.test(past.await(claimsTip.or(holds(numbers.get(2)))))
          ? "No: one came before a stored record, so the source's watermarks can run ahead here"
          : "Yes, in one sample: none came before the last stored record";
    }
  }

  String continuationOrder() throws InterruptedException {
    List<String> numbers = numbersAroundAnEmptyEvent();
    BigInteger continuation = new BigInteger(numbers.get(1));
    boolean sorts =
        new BigInteger(numbers.get(0)).compareTo(continuation) <= 0
            && continuation.compareTo(new BigInteger(numbers.get(2))) < 0;
    return sorts
        ? "Yes, in one sample: an empty event's number lay between the records before and after it"
        : "No: a record, an empty event and the next record had the numbers " + numbers;
  }

  String continuationIterator() throws InterruptedException {
    List<String> numbers = numbersAroundAnEmptyEvent();
    if (numbers.get(1).equals(numbers.get(0))) {
      return "Not settled: the empty event only repeated the last record's number";
    }
    try {
      shard.getIteratorAfter(numbers.get(1));
      return "Yes: it took the number of an empty event";
    } catch (KinesisFailure e) {
      if (e.kind() != FailureKind.INVALID_ARGUMENT && e.kind() != FailureKind.NOT_FOUND) {
        throw e;
      }
      return "No: it refused the number of an empty event with " + e.type();
    }
  }

  /** One subscription stops at the start of the backlog, while another waits at the tip. */
  String stalling() throws InterruptedException {
    List<String> numbers = backlog();
    try (ProbeSubscription stalled = shard.open(consumer(0), numbers.get(0));
        ProbeSubscription other = shard.open(consumer(1), numbers.get(BACKLOG_RECORDS - 1))) {
      long start = System.nanoTime();
      while (System.nanoTime() - start < stall.toNanos()) {
        if (other.hasNext()) {
          other.next();
        } else {
          Thread.sleep(100);
        }
      }
      String marker = shard.put(1);
      String neighbour = reaches(other, marker) ? "was not disturbed" : other.ending();
      String outcome = reaches(stalled, marker) ? "went on afterwards" : stalled.ending();
      return "The stalled subscription " + outcome + ". Another of the same client " + neighbour;
    }
  }

  String cancelling() throws InterruptedException {
    String record = shard.put(1);
    if (!isSecondCallRefused(consumer(0), record, false)) {
      return "There is no such rule here: even without cancelling, a second call was accepted";
    }
    return isSecondCallRefused(consumer(1), record, true)
        ? "No: a second call within five seconds was refused all the same"
        : "Yes: a second call within five seconds was accepted, but only after cancelling";
  }

  private boolean isSecondCallRefused(String consumerArn, String record, boolean cancel)
      throws InterruptedException {
    try (ProbeSubscription first = shard.open(consumerArn, record)) {
      if (cancel) {
        first.close();
      }
      Thread.sleep(ProbedShard.CALL_SPACING.toMillis());
      try (ProbeSubscription second = shard.subscribe(consumerArn, record)) {
        if (!second.hasNext() && second.failedWith(FailureKind.IN_USE)) {
          return true;
        }
        second.next();
        if (System.nanoTime() - first.askedNanos >= ProbedShard.TAKEOVER_WINDOW.toNanos()) {
          throw new IllegalStateException("the two calls took more than five seconds");
        }
        return false;
      }
    }
  }

  /** The numbers of a record, of the empty event after it, and of the record after that. */
  private List<String> numbersAroundAnEmptyEvent() throws InterruptedException {
    if (aroundEmptyEvent.isEmpty()) {
      String before = shard.put(1);
      try (ProbeSubscription tip = shard.open(consumer(1), before)) {
        tip.await(holds(before));
        String continuation = tip.await(e -> e.records().isEmpty()).continuationSequenceNumber();
        aroundEmptyEvent = List.of(before, continuation, shard.put(1));
      }
    }
    return aroundEmptyEvent;
  }

  /** The events that hold the backlog, which was stored in full before the subscription began. */
  private List<SubscribeToShardEvent> backlogEvents() throws InterruptedException {
    if (backlogEvents.isEmpty()) {
      List<String> numbers = backlog();
      List<SubscribeToShardEvent> events = new ArrayList<>();
      try (ProbeSubscription reading = shard.open(consumer(0), numbers.get(0))) {
        do {
          events.add(reading.await(event -> !event.records().isEmpty()));
        } while (!holds(numbers.get(BACKLOG_RECORDS - 1)).test(events.get(events.size() - 1)));
      }
      backlogEvents.addAll(events);
    }
    return backlogEvents;
  }

  private List<String> backlog() throws InterruptedException {
    while (backlog.size() < BACKLOG_RECORDS) {
      backlog.add(shard.put(RECORD_BYTES));
    }
    return backlog;
  }

  private String consumer(int index) throws InterruptedException {
    if (consumers.isEmpty()) {
      consumers.addAll(shard.register("probe-1", "probe-2"));
    }
    return consumers.get(index);
  }

  private static boolean reaches(ProbeSubscription subscription, String number)
      throws InterruptedException {
    while (subscription.hasNext()) {
      if (holds(number).test(subscription.next())) {
        return true;
      }
    }
    return false;
  }

  private static Predicate<SubscribeToShardEvent> holds(String number) {
    return event -> event.records().stream().anyMatch(r -> r.sequenceNumber().equals(number));
  }
}
