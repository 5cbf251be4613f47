package io.kinesisefo.enumerator.discovery;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;

import io.kinesisefo.config.SourceConfig;
import io.kinesisefo.enumerator.graph.CheckpointTracker;
import io.kinesisefo.enumerator.graph.Frontier;
import io.kinesisefo.enumerator.graph.StreamStart;
import io.kinesisefo.enumerator.graph.StreamState;
import io.kinesisefo.enumerator.graph.Takeover;
import io.kinesisefo.kinesis.Calls;
import io.kinesisefo.kinesis.FailureRules;
import io.kinesisefo.kinesis.Kinesis;
import io.kinesisefo.kinesis.KinesisFailure;
import io.kinesisefo.loop.Loop;
import io.kinesisefo.loop.SparingLog;
import io.kinesisefo.loss.DataLoss;
import io.kinesisefo.split.Position;
import io.kinesisefo.split.ShardSplit;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.flink.annotation.Internal;
import org.apache.flink.util.FlinkRuntimeException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides which streams are read: those that the options name or match. Each gets a {@link
 * StreamWatcher}. Coordinator thread only.
 */
@Internal
public final class StreamDiscovery {
  private static final Logger LOG = LoggerFactory.getLogger(StreamDiscovery.class);

  /** ListStreams allows five calls a second for the whole account. */
  private static final long PAGE_PAUSE_MILLIS = 250;

  /** By ARN. */
  private final Map<String, StreamWatcher> watchers = new LinkedHashMap<>();

  /** Deleted streams that the options still name, and when each was last looked for. */
  private final Map<String, Long> absent = new HashMap<>();

  private final Set<StreamWatcher> changed = new LinkedHashSet<>();

  // Streams that may still be so. Each is taken out when it is found not to be, which is final.
  private final Queue<TrackedStream> unlisted = new ArrayDeque<>();
  private final Queue<TrackedStream> unverified = new ArrayDeque<>();

  private final StreamWatcher.Listener findings = new Findings();
  private final SourceConfig config;
  private final ReadPlan plan;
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

  private long searchedAt = Position.UNKNOWN;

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
    this.log = log;
    this.dataLoss = dataLoss;
    this.frontier = frontier;
    this.checkpoints = checkpoints;
    plan = ReadPlan.of(config);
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
    if (!Objects.equals(plan.digest(), state.replayDigest)) {
      throw new FlinkRuntimeException(
          "The restored state was written with other source.replay.ranges, or one of the two jobs "
              + "is no replay. Restore with the same ranges, or start without this source's state.");
    }
    nextEpoch = state.nextEpoch;
    pinnedStopMillis =
        config.stopMillis == SourceConfig.LATEST ? state.pinnedStopMillis : Position.UNKNOWN;
    for (StreamState stored : streams) {
      StreamState stream = Takeover.named(stored, config.streams.arns);
      if (config.streams.contains(stream.arn())) {
        watch(stream);
      } else {
        LOG.warn("{} is no longer in the options, so it is no longer read.", stream.arn());
        nextEpoch++;
      }
      if (state.generatedConsumer != null) {
        consumers.retire(stream.arn(), state.generatedConsumer);
      }
    }
    addConfiguredStreams(state);
  }

  public DiscoveryState snapshot() {
    return new DiscoveryState(
        nextEpoch,
        pinnedStopMillis,
        pattern,
        patternAddedAt,
        plan.digest(),
        consumers.generatedName());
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
   * Starts a round unless one is running. The assigner calls this on every step while it needs a
   * listing.
   */
  public void listIfIdle(String streamArn) {
    requireNonNull(watchers.get(streamArn)).listIfIdle();
  }

  /** Whether every stream has been listed, or is known not to exist. */
  public boolean isComplete() {
    return patternAddedAt == Position.UNKNOWN
        && allHaveBecome(unlisted, stream -> stream.isListed() || absent.containsKey(stream.arn));
  }

  /** Whether every stream is sure to be the one that the restored state speaks of. */
  public boolean isVerified() {
    return allHaveBecome(unverified, TrackedStream::isVerified);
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
    absent.keySet().removeIf(arn -> requireNonNull(watchers.get(arn)).stream.isListed());
    return absent.isEmpty()
        ? Long.MAX_VALUE
        : java.util.Collections.min(absent.values()) + serviceAheadMillis;
  }

  /** The time to stop at. It is {@link SourceConfig#LATEST} until a listing has pinned that. */
  public long stopMillis() {
    return pinnedStopMillis == Position.UNKNOWN ? config.stopMillis : pinnedStopMillis;
  }

  private static boolean allHaveBecome(Queue<TrackedStream> left, Predicate<TrackedStream> done) {
    while (!left.isEmpty() && done.test(left.element())) {
      left.remove();
    }
    return left.isEmpty();
  }

  private void addConfiguredStreams(DiscoveryState before) {
    config.streams.arns.forEach(arn -> add(arn, loop.now(), false));
    if (pattern == null) {
      return;
    }
    patternAddedAt = pattern.equals(before.pattern) ? before.patternAddedAt : loop.now();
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
        reply -> {
          searchedAt = askedAt;
          serviceAheadMillis = reply.serviceMillis - loop.now();
          addMatches(reply);
        },
        failure -> false);
  }

  private void addMatches(Kinesis.Reply<List<String>> reply) {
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
      log.info("streams", "Reading " + arn + (appearedLater ? " from its beginning." : "."));
      watch(StreamState.added(arn, nextEpoch, StreamStart.unlisted(addedAt, appearedLater)));
    }
  }

  private void watch(StreamState state) {
    String arn = state.arn();
    ConsumerRegistration consumer = consumers.newRegistration(arn);
    TrackedStream stream = new TrackedStream(state, plan, frontier, checkpoints, consumer != null);
    StreamWatcher watcher =
        new StreamWatcher(
            stream,
            consumer,
            kinesis,
            rules.newCalls(arn),
            loop,
            describePacer,
            dataLoss,
            findings);
    watchers.put(arn, watcher);
    unlisted.add(stream);
    unverified.add(stream);
    watcher.start(config.discoveryIntervalMillis);
  }

  private void drop(TrackedStream stream) {
    StreamWatcher watcher = requireNonNull(watchers.remove(stream.arn));
    watcher.stop();
    changed.remove(watcher);
    consumers.streamGone(stream.arn);
    absent.remove(stream.arn);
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
    public void listed(long serviceMillis) {
      if (stopMillis() == SourceConfig.LATEST) {
        pinnedStopMillis = serviceMillis + 1000; // The Date header is rounded down.
        changed.addAll(watchers.values());
      }
    }

    @Override
    public void missing(TrackedStream stream, KinesisFailure failure) {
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
        absent.put(stream.arn, loop.now() - 5_000);
        log.warn("absent stream", stream.arn + " is still gone. It is read if it returns.");
      } else {
        drop(stream);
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
