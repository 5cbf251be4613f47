package io.kinesisefo.cli.positions;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.io.Input;
import io.kinesisefo.cli.savepoint.StoredOperator;
import io.kinesisefo.cli.savepoint.SubtaskLists;
import io.kinesisefo.split.Shard;
import java.io.EOFException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Decodes the state of {@code FlinkKinesisConsumer} without its classes. An element is a POJO of
 * eight strings that describe a shard, followed by a position that Kryo has written. No class name
 * is looked at, so awslabs' fork, which differs only in its package, reads the same.
 */
public final class LegacyState {
  /** The name of its one list. */
  public static final String LIST = "Kinesis-Stream-Shard-State";

  private static final int POJO_WITHOUT_SUBCLASS = 2;
  private static final int KRYO_CLASS_BY_NAME = 1;
  private static final int KRYO_NEW_OBJECT = 1;
  private static final int KRYO_LENGTH_GOES_ON = 0x40;

  private static final String SHARD_ID = "shardId-[0-9]{12}";
  private static final String HASH_KEY = "[0-9]{1,39}";

  private static final Map<String, Sentinel> SENTINELS =
      Map.of(
          "EARLIEST_SEQUENCE_NUM", Sentinel.TRIM_HORIZON,
          "LATEST_SEQUENCE_NUM", Sentinel.LATEST,
          "AT_TIMESTAMP_SEQUENCE_NUM", Sentinel.AT_TIMESTAMP,
          "SHARD_ENDING_SEQUENCE_NUM", Sentinel.SHARD_END);

  /** By stream name and shard id. */
  private final Map<String, Map<String, ForeignShard>> streams = new TreeMap<>();

  private boolean readsDynamoDb;

  private LegacyState() {}

  /** The shards by stream name and id. Null for a consumer of DynamoDB, which has the same list. */
  static @Nullable Map<String, Map<String, ForeignShard>> read(StoredOperator operator)
      throws IOException {
    LegacyState state = new LegacyState();
    try {
      expect(operator.lists.size() == operator.parallelism, "a subtask's state is missing");
      for (SubtaskLists subtask : operator.lists) {
        expect(subtask.names().contains(LIST), "a subtask's list is missing");
        subtask.forEach(LIST, state::add);
      }
    } catch (EOFException | KryoException e) {
      throw damaged(operator, "it is cut short or garbled", e);
    } catch (IllegalArgumentException e) {
      throw damaged(operator, String.valueOf(e.getMessage()), e);
    }
    return state.readsDynamoDb ? null : state.streams;
  }

  private void add(byte[] element) {
    Input in = new Input(element);
    expect(in.readByte() == POJO_WITHOUT_SUBCLASS, "an entry does not begin with a shard");
    // Flink stores a POJO's fields in the order of their names.
    String adjacentParent = field(in);
    String lastKey = field(in);
    String lastNumber = field(in);
    String parent = field(in);
    String id = field(in);
    String firstKey = field(in);
    String firstNumber = field(in);
    String stream = field(in);
    if (stream.matches("arn:[^:]+:dynamodb:.*")) {
      readsDynamoDb = true;
      return;
    }
    expect(stream.matches("[\\w.-]{1,128}") && id.matches(SHARD_ID), "an entry names no shard");
    expect(firstKey.matches(HASH_KEY) && lastKey.matches(HASH_KEY), id + " has no hash range");
    expect((firstNumber + lastNumber).matches("[0-9]*"), id + " has a garbled range of numbers");
    List<String> parents = new ArrayList<>(List.of(parent, adjacentParent));
    parents.removeIf(String::isEmpty);
    for (String each : parents) {
      expect(each.matches(SHARD_ID) && each.compareTo(id) < 0, id + " has an impossible parent");
    }
    ForeignShard shard = position(Shard.of(id, parents, firstKey, lastKey), in);
    ForeignShard other = streams.computeIfAbsent(stream, name -> new TreeMap<>()).put(id, shard);
    expect(other == null || other.standsWhere(shard), id + " has two different positions");
  }

  /**
   * A null flag, then Flink's form of a string, which for ASCII is a varint of the length plus one
   * and the characters. Empty for null.
   */
  private static String field(Input in) {
    if (in.readBoolean()) {
      return "";
    }
    int length = in.readVarInt(true) - 1;
    expect(length >= 0 && length <= in.limit() - in.position(), "a text is cut short");
    return new String(in.readBytes(length), US_ASCII);
  }

  private static ForeignShard position(Shard shard, Input in) {
    // The class's id depends on what the job has registered with Kryo.
    if (in.readVarInt(true) == KRYO_CLASS_BY_NAME) {
      in.readVarInt(true);
      text(in);
    }
    expect(in.readVarInt(true) == KRYO_NEW_OBJECT, shard.id() + " has no position");
    int hash = in.readVarInt(false);
    expect(in.readVarInt(true) == KRYO_NEW_OBJECT, shard.id() + " has no position");
    String number = text(in);
    long subSequence = in.readVarLong(false);
    // The consumer caches this hash in a field, which makes it a checksum.
    expect(
        hash == 37 * (number.hashCode() + Long.hashCode(subSequence))
            && in.position() == in.limit(),
        "the position in " + shard.id() + " fails its checksum");
    Sentinel sentinel = SENTINELS.get(number);
    return sentinel != null
        ? new ForeignShard(shard, sentinel)
        : new ForeignShard(shard, number, subSequence);
  }

  /** Kryo allocates whatever a damaged length asks for, so that is checked first. */
  private static String text(Input in) {
    int start = in.position();
    boolean hasLength = in.readByte() < 0;
    if (hasLength && (in.getBuffer()[start] & KRYO_LENGTH_GOES_ON) != 0) {
      expect(in.readByte() >= 0, "a text has an impossible length");
    }
    in.setPosition(start);
    return String.valueOf(in.readString());
  }

  private static void expect(boolean asTheConsumerWrites, String otherwise) {
    if (!asTheConsumerWrites) {
      throw new IllegalArgumentException(otherwise);
    }
  }

  private static IOException damaged(StoredOperator operator, String how, Exception cause) {
    return new IOException(
        ("The state of the legacy consumer " + operator.id + " is damaged: " + how + ". ")
            + "Copy the savepoint again, or use another.",
        cause);
  }
}
