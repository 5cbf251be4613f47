package io.kinesisefo.enumerator.assigner;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;

import io.kinesisefo.event.Guidance;
import io.kinesisefo.event.ProgressEvent;
import io.kinesisefo.event.ReaderUpdateEvent;
import io.kinesisefo.event.RequestSplitsEvent;
import io.kinesisefo.split.ShardSplit;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.connector.source.ReaderInfo;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.connector.source.SplitsAssignment;
import org.apache.flink.util.FlinkRuntimeException;
import org.jspecify.annotations.Nullable;

/**
 * The readers as the enumerator knows them, and what is about to be sent to each. Coordinator
 * thread only.
 *
 * <p>With speculative execution a subtask can have several attempts at once. Only the first is
 * spoken to. The others read nothing, since two subscriptions to a shard would evict each other.
 */
@Internal
public final class ReaderRegistry {
  /** Where Flink does not tell attempts apart, as inside a HybridSource. */
  private static final int ANY_ATTEMPT = -1;

  private final Map<Integer, Reader> readers = new HashMap<>();

  // Sets of subtasks, so that a step need not look at every reader.
  private final BitSet reported = new BitSet();
  private final BitSet unanswered = new BitSet();
  private final BitSet dismissed = new BitSet();
  private final BitSet hasNews = new BitSet();

  private final SplitEnumeratorContext<ShardSplit> context;
  private final boolean knowsAttempts;

  /** The context of the HybridSource that this source is a part of, if it is. */
  private final @Nullable SplitEnumeratorContext<?> hybrid;

  public ReaderRegistry(SplitEnumeratorContext<ShardSplit> context) {
    this.context = context;
    knowsAttempts = knowsAttempts(context);
    hybrid = FlinkJob.hybridOf(context);
  }

  /** Asks a new reader what it holds. */
  public void registered(int subtask) {
    Reader reader =
        new Reader(subtask, knowsAttempts ? attemptsOf(subtask).iterator().next() : ANY_ATTEMPT);
    readers.put(subtask, reader);
    reader.registration = hybrid == null ? null : hybrid.registeredReaders().get(subtask);
    send(reader, new RequestSplitsEvent());
  }

  public void reported(int subtask) {
    reported.set(subtask, readers.containsKey(subtask));
  }

  public void progressed(int subtask, ProgressEvent progress) {
    reader(subtask).time.reported(progress);
    unanswered.set(subtask, readers.containsKey(subtask));
  }

  public void lost(int subtask) {
    readers.remove(subtask);
    List.of(reported, unanswered, dismissed, hasNews).forEach(set -> set.clear(subtask));
  }

  public boolean isInHybridSource() {
    return hybrid != null;
  }

  /**
   * After a failover, a HybridSource puts a subtask without splits back on its first part. That
   * part's reader makes way for ours only once it hears that no more splits will come.
   */
  public void dismissEarlierParts() {
    dropUnregistered();
    for (int subtask : List.copyOf(requireNonNull(hybrid).registeredReaders().keySet())) {
      if (!readers.containsKey(subtask)) {
        context.signalNoMoreSplits(subtask);
      }
    }
  }

  SubtaskTime timeOf(int subtask) {
    return reader(subtask).time;
  }

  /** Hands over the subtasks whose last report of their progress awaits its answer. */
  BitSet takeUnanswered() {
    BitSet taken = (BitSet) unanswered.clone();
    unanswered.clear();
    return taken;
  }

  void guide(int subtask, Guidance guidance) {
    timeOf(subtask).answered(guidance);
    nextUpdate(subtask).guidance = guidance;
  }

  /** The update that the subtask gets at the end of this step. */
  public ReaderUpdateEvent nextUpdate(int subtask) {
    if (readers.containsKey(subtask)) {
      hasNews.set(subtask);
    }
    return reader(subtask).update;
  }

  int parallelism() {
    return context.currentParallelism();
  }

  /** Flink unregisters a failed reader some time before it tells the enumerator. */
  void dropUnregistered() {
    if (hybrid != null) {
      // It may not tell us at all, and a subtask may be back already, on another part.
      Map<Integer, ReaderInfo> current = hybrid.registeredReaders();
      dropIf(reader -> !reader.isRegisteredAs(current.get(reader.subtask)));
      return;
    }
    // Flink copies the second map on each call, but not the first.
    Set<Integer> registered =
        (knowsAttempts ? context.registeredReadersOfAttempts() : context.registeredReaders())
            .keySet();
    // It tells of each reader as it registers it, so it has none that we lack.
    if (!knowsAttempts || registered.size() != readers.size()) {
      dropIf(reader -> !registered.contains(reader.subtask));
    }
  }

  private void dropIf(Predicate<Reader> isGone) {
    readers.values().stream().filter(isGone).collect(toList()).forEach(gone -> lost(gone.subtask));
  }

  /** Only a batch job has speculative attempts. */
  void requireFirstAttempts() {
    for (Reader reader : readers.values()) {
      if (knowsAttempts && !attemptsOf(reader.subtask).contains(reader.attempt)) {
        throw new FlinkRuntimeException(
            ("Subtask "
                    + reader.subtask
                    + " of the Kinesis source has failed, and its speculative ")
                + "attempt cannot take over. A restart of the job reads its shards again.");
      }
    }
  }

  boolean hasReported(int subtask) {
    return reported.get(subtask);
  }

  boolean haveAllReported() {
    return reported.cardinality() == parallelism();
  }

  BitSet reported() {
    return (BitSet) reported.clone();
  }

  BitSet dismissed() {
    return (BitSet) dismissed.clone();
  }

  List<Integer> unreported() {
    return IntStream.range(0, parallelism()).filter(i -> !hasReported(i)).boxed().collect(toList());
  }

  boolean areAllRegistered() {
    return readers.size() == parallelism();
  }

  /** Whether the subtask will take more splits, now or once it runs. */
  boolean takesSplits(int subtask) {
    return !dismissed.get(subtask);
  }

  void assign(int subtask, ShardSplit split) {
    reader(subtask).splits.add(split);
    hasNews.set(subtask);
    timeOf(subtask).gotShard();
  }

  /**
   * Sends all that is due. Splits go first, so that children are in place before their parents are
   * released.
   */
  void flush() {
    List<Reader> due = hasNews.stream().mapToObj(this::reader).collect(toList());
    hasNews.clear();
    Map<Integer, List<ShardSplit>> assignment = new TreeMap<>();
    for (Reader reader : due) {
      if (!reader.splits.isEmpty()) {
        assignment.put(reader.subtask, reader.splits);
        reader.splits = new ArrayList<>();
      }
    }
    if (!assignment.isEmpty()) {
      context.assignSplits(new SplitsAssignment<>(assignment));
    }
    for (Reader reader : due) {
      ReaderUpdateEvent update = reader.update;
      if (!update.isEmpty()) {
        reader.update = new ReaderUpdateEvent();
        send(reader, update);
      }
    }
  }

  /** Lets each reader finish that has reported and is not among the busy ones. */
  void dismissAllBut(BitSet busy) {
    BitSet idle = reported();
    idle.andNot(dismissed);
    idle.andNot(busy);
    dismissed.or(idle);
    idle.stream().forEach(context::signalNoMoreSplits);
  }

  private void send(Reader reader, SourceEvent event) {
    if (dismissed.get(reader.subtask)) {
      return; // Its task may have finished, and Flink fails a job over an event that is lost.
    }
    if (knowsAttempts) {
      context.sendEventToSourceReader(reader.subtask, reader.attempt, event);
    } else {
      context.sendEventToSourceReader(reader.subtask, event);
    }
  }

  /** What is meant for an absent reader is dropped. Its successor reports, and all is redone. */
  private Reader reader(int subtask) {
    Reader reader = readers.get(subtask);
    return reader != null ? reader : new Reader(subtask, ANY_ATTEMPT);
  }

  private Set<Integer> attemptsOf(int subtask) {
    return context.registeredReadersOfAttempts().getOrDefault(subtask, Map.of()).keySet();
  }

  private static boolean knowsAttempts(SplitEnumeratorContext<ShardSplit> context) {
    try {
      context.registeredReadersOfAttempts();
      return true;
    } catch (UnsupportedOperationException e) {
      return false;
    }
  }

  /** One attempt of a subtask. */
  private static final class Reader {
    final int subtask;
    final int attempt;
    final SubtaskTime time = new SubtaskTime();
    List<ShardSplit> splits = new ArrayList<>();
    ReaderUpdateEvent update = new ReaderUpdateEvent();

    /** Inside a HybridSource: what Flink made when this attempt registered. */
    @Nullable ReaderInfo registration;

    Reader(int subtask, int attempt) {
      this.subtask = subtask;
      this.attempt = attempt;
    }

    @SuppressWarnings("ReferenceEquality") // A later attempt on the same host would be equal.
    boolean isRegisteredAs(@Nullable ReaderInfo current) {
      return current == registration;
    }
  }
}
