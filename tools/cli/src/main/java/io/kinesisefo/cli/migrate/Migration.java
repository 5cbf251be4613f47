package io.kinesisefo.cli.migrate;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;

import io.kinesisefo.cli.positions.LegacyState;
import io.kinesisefo.cli.positions.Listing;
import io.kinesisefo.cli.positions.MissingFacts;
import io.kinesisefo.cli.positions.ShardPosition;
import io.kinesisefo.cli.positions.SourcePositions;
import io.kinesisefo.cli.positions.StreamPositions;
import io.kinesisefo.cli.savepoint.Savepoint;
import io.kinesisefo.cli.savepoint.SavepointCopy;
import io.kinesisefo.cli.savepoint.StoredOperator;
import io.kinesisefo.enumerator.EnumeratorState;
import io.kinesisefo.enumerator.discovery.DiscoveryState;
import io.kinesisefo.enumerator.graph.ShardState;
import io.kinesisefo.enumerator.graph.ShardStatus;
import io.kinesisefo.enumerator.graph.StreamState;
import io.kinesisefo.enumerator.graph.Takeover;
import io.kinesisefo.split.Position;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Turns each legacy consumer's list into our enumerator's state, and says what it has done. */
final class Migration {
  /** The state of a sink's writer and of an asynchronous call, which Flink did not chain. */
  private static final List<String> UNCHAINED_LISTS =
      List.of("writer_raw_states", "_async_wait_operator_state_");

  private final Savepoint savepoint;
  private final SavepointCopy copy;
  private final Map<StoredOperator, SourcePositions> sources = new LinkedHashMap<>();
  private final List<String> notes = new ArrayList<>();

  Migration(Savepoint savepoint, MissingFacts facts) throws IOException {
    this.savepoint = savepoint;
    copy = new SavepointCopy(savepoint);
    for (StoredOperator operator : savepoint.operators) {
      SourcePositions source = SourcePositions.ofLegacy(operator, facts);
      if (source != null) {
        sources.put(operator, source);
      } else if (operator.hasList(LegacyState.LIST)) {
        notes.add(whyItIsLeft(operator));
      }
    }
    if (sources.isEmpty()) {
      throw new IOException(
          (savepoint.file + " has no FlinkKinesisConsumer to migrate. ")
              + (notes.isEmpty()
                  ? "The state of this source and of KinesisStreamsSource is restored as it is."
                  : String.join(" ", notes)));
    }
    requireExactly(facts);
    for (Map.Entry<StoredOperator, SourcePositions> source : sources.entrySet()) {
      convert(source.getKey(), source.getValue());
    }
  }

  /** Gives the operators the ids that they have once these are chained to a source. */
  void chain(List<String> named) {
    List<String> ids = savepoint.operators.stream().map(each -> each.id).collect(toList());
    boolean generated =
        sources.keySet().stream()
            .anyMatch(source -> GeneratedIds.isGeneratedForASource(source.id, ids.size()));
    GeneratedIds graph = new GeneratedIds(generated ? ids : List.of());
    Set<String> unknown = new TreeSet<>(named);
    Map<String, String> newIds = graph.afterChaining(Set.copyOf(named));
    for (StoredOperator operator : savepoint.operators) {
      boolean chainable = couldJoinASource(operator, graph);
      if (chainable
          && !unknown.remove(operator.id)
          && UNCHAINED_LISTS.stream().anyMatch(operator::hasList)) {
        notes.add(
            ("Operator " + operator.id + " is a sink or an asynchronous call right after the ")
                + "source's task. If the old job's graph shows FORWARD between the two, the restore "
                + ("will fail unless you migrate again with --chain " + operator.id));
      }
      String newId = newIds.get(operator.id);
      if (newId != null) {
        copy.changeId(operator, newId);
        notes.add("Operator " + operator.id + " has become " + newId + ".");
      }
    }
    if (!unknown.isEmpty()) {
      throw new IllegalArgumentException(
          ("--chain " + String.join(", ", unknown) + " is not the id of a task that follows the ")
              + "old source's task at the same parallelism. A job with uids needs no --chain.");
    }
  }

  void writeTo(String location) throws IOException {
    copy.writeTo(location);
  }

  String report() {
    List<String> lines = new ArrayList<>();
    lines.add(new Listing(Instant.now()).table(List.copyOf(sources.values())));
    lines.add("Each shard goes on from its position, once its parents are finished.");
    lines.add("Any other shard of these streams is read from its beginning.");
    lines.addAll(notes);
    return String.join("\n", lines);
  }

  private boolean couldJoinASource(StoredOperator operator, GeneratedIds graph) {
    String before = graph.sourceBefore(operator.id);
    return sources.keySet().stream()
        .anyMatch(source -> source.id.equals(before) && source.parallelism == operator.parallelism);
  }

  private static String whyItIsLeft(StoredOperator operator) throws IOException {
    return operator.coordinatorState() == null
        ? "Operator " + operator.id + " reads DynamoDB, and is left as it is."
        : ("Operator " + operator.id + " has already changed its source, and is left as it is. ")
            + "To be rid of the legacy list that it carries, export its place with 'positions "
            + "--shard-positions' and give it a new uid.";
  }

  /** An ARN too many is a typo, or a stream of which the state cannot say where it stood. */
  private void requireExactly(MissingFacts facts) {
    List<StreamPositions> streams = new ArrayList<>();
    sources.values().forEach(source -> streams.addAll(source.streams.values()));
    MissingFacts.requireAll(streams);
    List<String> unused = new ArrayList<>(facts.arns());
    streams.forEach(stream -> unused.remove(stream.arn));
    if (!unused.isEmpty()) {
      throw new IllegalArgumentException(
          ("No source of the savepoint has a position in "
                  + String.join(", ", unused)
                  + ". Remove ")
              + "it from --stream-arn. If the new job reads it, it starts at source.init.position.");
    }
  }

  private void convert(StoredOperator operator, SourcePositions source) throws IOException {
    if (source.streams.isEmpty()) {
      throw new IOException(
          ("The legacy consumer " + operator.id + " had not listed any shard yet. ")
              + "Let the old job run, and take another savepoint.");
    }
    List<StreamState> streams = new ArrayList<>();
    source.streams.values().forEach(stream -> streams.add(convert(stream)));
    copy.replaceSourceState(operator, new EnumeratorState(DiscoveryState.INITIAL, streams));
    Set<String> others = new TreeSet<>();
    operator.lists.forEach(subtask -> others.addAll(subtask.names()));
    others.remove(LegacyState.LIST);
    if (!others.isEmpty()) {
      notes.add("Source " + operator.id + " also had the lists " + others + ", which are dropped.");
    }
  }

  /** No reader holds a shard yet, so each that is unfinished waits for one. */
  private static StreamState convert(StreamPositions stream) {
    List<ShardState> shards = new ArrayList<>();
    for (ShardPosition shard : stream.shards.values()) {
      shards.add(
          shard.isOver()
              ? new ShardState(shard.shard, Position.from(0), ShardStatus.FINISHED)
              : new ShardState(shard.shard, requireNonNull(shard.position), ShardStatus.WAITING));
    }
    return Takeover.fromLegacy(stream.arn, shards);
  }
}
