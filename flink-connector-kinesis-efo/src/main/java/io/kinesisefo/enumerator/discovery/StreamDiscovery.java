package io.kinesisefo.enumerator.discovery;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;

import io.kinesisefo.config.SourceConfig;
import io.kinesisefo.enumerator.consumer.Consumers;
import io.kinesisefo.enumerator.graph.CheckpointTracker;
import io.kinesisefo.enumerator.graph.Frontier;
import io.kinesisefo.enumerator.graph.StreamStart;
import io.kinesisefo.enumerator.graph.StreamState;
import io.kinesisefo.enumerator.graph.Takeover;
import io.kinesisefo.kinesis.CallPacer;
import io.kinesisefo.kinesis.Calls;
import io.kinesisefo.kinesis.FailureRules;
import io.kinesisefo.kinesis.Kinesis;
import io.kinesisefo.kinesis.KinesisFailure;
import io.kinesisefo.loop.Loop;
import io.kinesisefo.loop.SparingLog;
import io.kinesisefo.loss.DataLoss;
import io.kinesisefo.split.Position;
import io.kinesisefo.split.ShardSplit;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.annotation.Internal;
import org.apache.flink.util.FlinkRuntimeException;
import org.jspecify.annotations.Nullable;

/**
 * Decides which streams are read: those that the options name or match. Each gets a {@link
 * StreamWatcher}. Coordinator thread only.
 */
@Internal
public final class StreamDiscovery {
  /** ListStreams allows five calls a second for the whole account. */
  private static final long PAGE_PAUSE_MILLIS = 250;

  /** By ARN. */
  private final Map<String, StreamWatcher> watchers = new LinkedHashMap<>();

  private final Set<StreamWatcher> changed = new LinkedHashSet<>();

  /** The streams that are neither listed nor absent yet. */
  private final Set<TrackedStream> unlisted = new HashSet<>();

  /** Deleted streams that the options still name, and when each was last looked for. */
  private final Map<TrackedStream, Long> absent = new HashMap<>();

  /** The streams that only a description can show to be those that the positions are of. */
  private final Set<TrackedStream> unverified = new HashSet<>();

  private final StreamWatcher.Listener findings = new Findings();
  private final SourceConfig config;
  private final @Nullable String replayDigest;
  private final Consumers consumers;
  private final Kinesis kinesis;
  private final FailureRules rules;
  private final Loop loop;
  private final SparingLog log;
  private final DataLoss dataLoss;
  private final Frontier frontier;
  private final CheckpointTracker checkpoints;
  private final Calls patternCalls;
  private final CallPacer describePacer;
  private final @Nullable String pattern;

  // DiscoveryState explains these three.
  private long nextEpoch;
  private long pinnedStopMillis = Position.UNKNOWN;
  private long patternAddedAt = Position.UNKNOWN;

  /** On our clock: when the last complete search for the pattern began. */
  private long searchedAt = Position.UNKNOWN;

  private boolean verifiedAtEnd;

  /** The least by which Kinesis's clock is ahead. It refuses calls from one that is further off. */
  private long serviceAheadMillis = -15 * 60_000;

  public StreamDiscovery(
      SourceConfig config,
      Consumers consumers,
      Kinesis kinesis,
      FailureRules rules,
      Loop loop,
      SparingLog log,
      DataLoss dataLoss,
      Frontier frontier,
      CheckpointTracker checkpoints) {
    this.config = config;
    this.consumers = consumers;
    this.kinesis = kinesis;
    this.rules = rules;
    this.loop = loop;
    this.log = log.of(StreamDiscovery.class);
    this.dataLoss = dataLoss;
    this.frontier = frontier;
    this.checkpoints = checkpoints;
    replayDigest = config.replay == null ? null : config.replay.digest();
    pattern =
        config.streams.pattern == null
            ? null
            : config.streams.region + " " + config.streams.pattern;
    patternCalls = rules.newCalls("the streams of stream.pattern");
    describePacer = new CallPacer(loop, 10); // It leaves some of the account's rate to others.
  }

  /** Starts a job that has no state. */
  public void start() {
    addConfiguredStreams(DiscoveryState.INITIAL);
  }

  /** Squares the restored state with the options, which may have changed since, and starts. */
  public void restore(DiscoveryState state, List<StreamState> streams) {
    if (!Objects.equals(replayDigest, state.replayDigest)) {
      throw new FlinkRuntimeException(
          "The restored state was written with other source.replay.ranges, or one of the two jobs "
              + "is no replay. Restore with the same ranges, or start without this source's state.");
    }
    nextEpoch = state.nextEpoch;
    pinnedStopMillis =
        config.stopMillis == SourceConfig.LATEST ? state.pinnedStopMillis : Position.UNKNOWN;
    List<StreamState> named =
        streams.stream()
            .map(stream -> Takeover.named(stream, config.streams.arns))
            .collect(toList());
    List<String> positioned =
        named.stream()
            .filter(stream -> stream.start().isListed() || stream.takeover().isPresent())
            .map(StreamState::arn)
            .collect(toList());
    if (!positioned.isEmpty() && named.stream().noneMatch(s -> config.streams.contains(s.arn()))) {
      dataLoss.stateOfOtherStreams(
          positioned, pattern == null ? config.streams.arns : List.of("the pattern " + pattern));
    }

    for (StreamState stream : named) {
      boolean isStillRead = config.streams.contains(stream.arn());
      if (state.consumer != null) {
        consumers.restore(state.consumer, stream.arn(), isStillRead);
      }
      if (isStillRead) {
        watch(stream);
      } else {
        log.warnOfEach(
            "removed streams",
            stream.arn() + " is no longer in the options, so it is no longer read.");
        nextEpoch++;
      }
    }
    addConfiguredStreams(state);
  }

  public DiscoveryState snapshot() {
    return new DiscoveryState(
        nextEpoch, pinnedStopMillis, pattern, patternAddedAt, replayDigest, consumers.snapshot());
  }

  public List<StreamState> snapshotStreams() {
    return watchers.values().stream().map(watcher -> watcher.stream.snapshot()).collect(toList());
  }

  public Collection<StreamWatcher> watchers() {
    return watchers.values();
  }

  /** Empty for a split of a stream that is no longer read. */
  public Optional<StreamWatcher> watcherOf(ShardSplit split) {
    return Optional.ofNullable(watchers.get(split.streamArn()))
        .filter(watcher -> watcher.stream.epoch == split.epoch());
  }

  /** Hands over the streams of which something may have been found out since the last call. */
  public List<StreamWatcher> takeChanged() {
    List<StreamWatcher> taken = List.copyOf(changed);
    taken.forEach(changed::remove); // Clearing would cost as much as the set was ever large.
    return taken;
  }

  /**
   * Starts a look unless one is running. The assigner calls this on every step while it needs a
   * listing.
   */
  public void listIfIdle(String streamArn) {
    requireNonNull(watchers.get(streamArn)).listIfIdle();
  }

  /** Whether every stream has been listed, or is known not to exist. */
  public boolean isComplete() {
    return patternAddedAt == Position.UNKNOWN && unlisted.isEmpty();
  }

  /**
   * Whether a bounded read may end, as every stream is sure to be the one that it began with. A
   * poll by time would not notice another, so polled streams are described once more at the end.
   */
  public boolean isVerified() {
    if (config.polling && config.replay == null && !verifiedAtEnd && frontier.isExhausted()) {
      verifiedAtEnd = true;
      for (StreamWatcher watcher : watchers.values()) {
        if (watcher.stream.isListed()) {
          unverified.add(watcher.stream);
          watcher.verify();
        }
      }
    }
    return unverified.isEmpty();
  }

  /**
   * On Kinesis's clock: no stream that the job has yet to list has an older record. It is {@link
   * Long#MAX_VALUE} if none can appear, and {@link Position#UNKNOWN} while one awaits its listing.
   */
  public long listedMillis() {
    if (!isComplete() || (pattern != null && searchedAt == Position.UNKNOWN)) {
      return Position.UNKNOWN;
    }
    if (pattern != null) {
      return searchedAt + serviceAheadMillis;
    }
    return absent.isEmpty()
        ? Long.MAX_VALUE
        : Collections.min(absent.values()) + serviceAheadMillis;
  }

  /** The time to stop at. It is {@link SourceConfig#LATEST} until a listing has pinned that. */
  public long stopMillis() {
    return pinnedStopMillis == Position.UNKNOWN ? config.stopMillis : pinnedStopMillis;
  }

  private void addConfiguredStreams(DiscoveryState before) {
    long addedAt = Math.min(config.builtAt, loop.now());
    config.streams.arns.forEach(arn -> add(arn, addedAt, false));
    if (pattern == null) {
      return;
    }
    patternAddedAt = pattern.equals(before.pattern) ? before.patternAddedAt : addedAt;
    if (patternAddedAt != Position.UNKNOWN) {
      patternCalls.requireListingFrom(() -> kinesis.listingHost(config.streams.region, null));
    }
    searchPattern();
  }

  private void searchPattern() {
    long askedAt = loop.now();
    patternCalls.list(
        token -> kinesis.listStreams(config.streams.region, token),
        PAGE_PAUSE_MILLIS,
        reply -> addMatches(reply, askedAt),
        failure -> false);
  }

  private void addMatches(Kinesis.Reply<List<String>> reply, long askedAt) {
    searchedAt = askedAt;
    serviceAheadMillis = reply.serviceMillis - loop.now();
    boolean later = patternAddedAt == Position.UNKNOWN;
    long addedAt = later ? loop.now() : patternAddedAt;
    reply.value.stream().filter(config.streams::contains).forEach(arn -> add(arn, addedAt, later));
    if (!later) {
      config.shardPositions.keySet().forEach(arn -> add(arn, addedAt, false));
    }
    if (watchers.isEmpty()) {
      log.warn("no stream", "No stream matches stream.pattern: " + pattern);
    }
    patternAddedAt = Position.UNKNOWN;
    patternCalls.after(config.discoveryIntervalMillis, this::searchPattern);
  }

  private void add(String arn, long addedAt, boolean appearedLater) {
    if (!watchers.containsKey(arn)) {
      watch(StreamState.added(arn, nextEpoch, StreamStart.unlisted(addedAt, appearedLater)));
    }
  }

  private void watch(StreamState state) {
    TrackedStream stream = new TrackedStream(state, config, dataLoss, frontier, checkpoints);
    StreamWatcher watcher =
        new StreamWatcher(
            stream,
            consumers.on(stream.arn),
            kinesis,
            rules.newCalls(stream.arn),
            loop,
            describePacer,
            findings);
    watchers.put(stream.arn, watcher);
    (stream.isListed() ? unverified : unlisted).add(stream);
    watcher.start(config.discoveryIntervalMillis);
  }

  private void drop(TrackedStream stream) {
    StreamWatcher watcher = requireNonNull(watchers.remove(stream.arn));
    watcher.stop();
    changed.remove(watcher);
    absent.remove(stream);
    stream.graph.drop();
    unlisted.remove(stream);
    unverified.remove(stream);
    nextEpoch++;
  }

  private final class Findings implements StreamWatcher.Listener {
    @Override
    public void changed(StreamWatcher watcher) {
      changed.add(watcher);
    }

    @Override
    public void found(StreamWatcher watcher, Look look) {
      TrackedStream stream = watcher.stream;
      boolean isNew = !stream.hasPositions();
      if (look.description != null) {
        checkKeyOrder(stream, look.description.value);
        stream.described(look.description);
        unverified.remove(stream);
      }
      stream.listed(look.listing);
      unlisted.remove(stream);
      absent.remove(stream);
      changed.add(watcher);
      serviceAheadMillis = look.listing.serviceMillis - look.listing.answeredAt;
      if (isNew) {
        log.info("streams", "Reading " + stream.arn + " " + stream.start() + ".");
      }
      if (stopMillis() == SourceConfig.LATEST) {
        pinnedStopMillis = look.listing.serviceMillis + 1000; // The Date header is rounded down.
        changed.addAll(watchers.values());
      }
    }

    private void checkKeyOrder(TrackedStream stream, Kinesis.StreamSummary summary) {
      if (summary.keepsKeyOrder || !stream.keepsKeyOrder()) {
        return;
      }
      String finding =
          (stream.arn + " has no key order: its RecordDistributionStrategy is AUTO, ")
              + "which spreads a partition key's records over the shards.";
      if (config.needsKeyOrder) {
        throw new FlinkRuntimeException(
            finding
                + " A changelog table would apply a key's changes in any order. "
                + "Make the stream place records by partition key, or use an insert-only format.");
      }
      log.warnOfEach("streams without key order", finding);
    }

    @Override
    public void gone(TrackedStream stream, KinesisFailure failure, long lookedAt) {
      boolean named = pattern == null || config.shardPositions.containsKey(stream.arn);
      if (stream.hasPositions()) {
        dataLoss.streamDeleted(stream.arn);
        startOver(stream);
      } else if (named && !stream.start().appearedLater) {
        throw new FlinkRuntimeException(
            "The stream "
                + stream.arn
                + " does not exist. Check its name, region and account, and aws.endpoint.",
            failure);
      } else if (pattern == null) {
        unlisted.remove(stream);
        absent.put(stream, lookedAt);
        log.warn("absent stream", stream.arn + " is still gone. It is read if it returns.");
      } else {
        drop(stream);
        consumers.streamGone(stream.arn);
      }
    }

    @Override
    public void recreated(TrackedStream stream) {
      dataLoss.streamRecreated(stream.arn);
      startOver(stream);
    }

    /** Any stream that has this name from now on is a new one. */
    private void startOver(TrackedStream stream) {
      drop(stream);
      add(stream.arn, loop.now(), true);
    }
  }
}
