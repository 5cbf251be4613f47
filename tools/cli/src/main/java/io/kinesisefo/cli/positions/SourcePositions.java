package io.kinesisefo.cli.positions;

import static io.kinesisefo.cli.savepoint.StoredOperator.COORDINATOR_VERSION;
import static io.kinesisefo.cli.savepoint.StoredOperator.HEADER_BYTES;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import io.kinesisefo.cli.savepoint.Savepoint;
import io.kinesisefo.cli.savepoint.StoredOperator;
import io.kinesisefo.cli.savepoint.SubtaskLists;
import io.kinesisefo.enumerator.EnumeratorState;
import io.kinesisefo.enumerator.graph.StreamState;
import io.kinesisefo.split.ShardSplit;
import io.kinesisefo.state.EnumeratorStateSerializer;
import io.kinesisefo.state.FieldReader;
import io.kinesisefo.state.SplitSerializer;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Where one source of a savepoint stands, or one KCL application. */
public final class SourcePositions {
  /** For an enumerator's state. It is enough for some 200,000 shards. */
  private static final int MOST_BYTES = 64 << 20;

  /** What wrote the positions. */
  enum Kind {
    OURS,
    APACHE,
    LEGACY,
    KCL
  }

  /** By ARN. A stream whose ARN is not known is under its name, or under no name at all. */
  public final Map<String, StreamPositions> streams = new TreeMap<>();

  final Kind kind;
  public final String operatorId;

  /** Empty unless Flink 2.x wrote the savepoint. */
  final String uid;

  /** Why a start from these positions may not be exact. */
  final List<String> doubts = new ArrayList<>();

  /** Only our state and that of Apache's current source have one. */
  @Nullable Integer formatVersion;

  boolean replay;

  /** Null unless this source wrote the positions. */
  public @Nullable EnumeratorState enumerator;

  private SourcePositions(Kind kind, String operatorId, String uid) {
    this.kind = kind;
    this.operatorId = operatorId;
    this.uid = uid;
  }

  static SourcePositions ofKcl() {
    return new SourcePositions(Kind.KCL, "", "");
  }

  /** Every source of the savepoint, or only the one with this uid or operator id. */
  public static List<SourcePositions> read(
      Savepoint savepoint, @Nullable String name, MissingFacts facts) throws IOException {
    List<SourcePositions> all = readAll(savepoint, facts);
    List<SourcePositions> chosen =
        all.stream().filter(each -> name == null || each.isNamed(name)).collect(toList());
    if (chosen.isEmpty()) {
      throw new IOException(
          savepoint.file + " has no source '" + name + "'. It has:" + describe(all));
    }
    return chosen;
  }

  public static String describe(List<SourcePositions> sources) {
    return sources.stream()
        .map(each -> "\n  " + each + ", reading " + String.join(", ", each.streams.keySet()))
        .collect(joining());
  }

  private static List<SourcePositions> readAll(Savepoint savepoint, MissingFacts facts)
      throws IOException {
    List<SourcePositions> sources = new ArrayList<>();
    for (StoredOperator operator : savepoint.operators) {
      ByteBuffer coordinator = operator.coordinatorState();
      SourcePositions source =
          coordinator == null ? ofLegacy(operator, facts) : ofFlip27(operator, coordinator);
      if (source != null) {
        sources.add(source);
      }
    }
    if (sources.isEmpty()) {
      throw new IOException(
          (savepoint.file + " has no state of this source, of Apache's KinesisStreamsSource or of ")
              + "FlinkKinesisConsumer. That of a finished source or a HybridSource cannot be read.");
    }
    sources.sort(Comparator.comparing(source -> source.operatorId));
    return sources;
  }

  /** Null unless the operator is a legacy consumer of Kinesis. */
  public static @Nullable SourcePositions ofLegacy(StoredOperator operator, MissingFacts facts)
      throws IOException {
    // A source that took over the consumer's uid has a coordinator, and still carries its list.
    boolean legacy = operator.hasList(LegacyState.LIST) && operator.coordinatorState() == null;
    Map<String, Map<String, ForeignShard>> stored = legacy ? LegacyState.read(operator) : null;
    if (stored == null) {
      return null;
    }
    SourcePositions source = new SourcePositions(Kind.LEGACY, operator.id, operator.uid);
    stored.forEach(
        (name, shards) -> {
          StreamPositions stream =
              facts.complete(
                  operator.id, name, arn -> arn.streamName().equals(name), shards.values());
          source.streams.put(stream.arn, stream);
        });
    return source;
  }

  /** Null if it is some other operator. */
  private static @Nullable SourcePositions ofFlip27(StoredOperator operator, ByteBuffer in)
      throws IOException {
    if (in.limit() < HEADER_BYTES + Integer.BYTES || in.getInt(0) != COORDINATOR_VERSION) {
      return null;
    }
    int version = in.getInt(Integer.BYTES);
    EnumeratorState state;
    try {
      state = new EnumeratorStateSerializer().deserialize(version, payload(in));
    } catch (IOException e) {
      int oldestReader = in.getInt(HEADER_BYTES);
      if (oldestReader >= FieldReader.FIRST_VERSION && oldestReader <= version) {
        throw e;
      }
      return null;
    }
    Kind kind = version < FieldReader.FIRST_VERSION ? Kind.APACHE : Kind.OURS;
    SourcePositions source = new SourcePositions(kind, operator.id, operator.uid);
    source.formatVersion = version;
    source.replay = state.discovery().replayDigest != null;
    source.enumerator = kind == Kind.OURS ? state : null;
    Map<String, List<ShardSplit>> splits = splitsOf(operator);
    for (StreamState stream : state.streams()) {
      String arn =
          stream.arn().isEmpty() && !splits.isEmpty()
              ? splits.keySet().iterator().next()
              : stream.arn();
      source.streams.put(
          arn, new StreamPositions(arn, stream, splits.getOrDefault(arn, List.of())));
    }
    return source;
  }

  /** By stream ARN. */
  private static Map<String, List<ShardSplit>> splitsOf(StoredOperator operator)
      throws IOException {
    Map<String, List<ShardSplit>> splits = new TreeMap<>();
    try {
      for (SubtaskLists subtask : operator.lists) {
        subtask.forEach(
            "SourceReaderState",
            element -> {
              ShardSplit split = split(ByteBuffer.wrap(element));
              splits.computeIfAbsent(split.streamArn(), arn -> new ArrayList<>()).add(split);
            });
      }
    } catch (EOFException e) {
      throw new IOException("A reader's state of source " + operator.id + " is cut short.", e);
    }
    return splits;
  }

  private static ShardSplit split(ByteBuffer element) throws IOException {
    if (element.limit() < HEADER_BYTES) {
      throw new EOFException();
    }
    return new SplitSerializer().deserialize(element.getInt(Integer.BYTES), payload(element));
  }

  private static byte[] payload(ByteBuffer stored) throws IOException {
    if (stored.limit() > MOST_BYTES) {
      throw new IOException("The source's state is larger than 64 MiB, which is the limit.");
    }
    byte[] payload = new byte[stored.limit() - HEADER_BYTES];
    stored.position(HEADER_BYTES).get(payload);
    return payload;
  }

  private boolean isNamed(String uidOrId) {
    return operatorId.equals(uidOrId) || operatorId.equals(StoredOperator.idOf(uidOrId));
  }

  @Override
  public String toString() {
    return operatorId + (uid.isEmpty() ? "" : " (uid " + uid + ")");
  }
}
