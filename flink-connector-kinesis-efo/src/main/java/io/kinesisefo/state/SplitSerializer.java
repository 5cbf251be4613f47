package io.kinesisefo.state;

import io.kinesisefo.split.Position;
import io.kinesisefo.split.Shard;
import io.kinesisefo.split.ShardSplit;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/** The stored form of a split. A tag is never reused or given a new meaning. */
@Internal
public final class SplitSerializer implements SimpleVersionedSerializer<ShardSplit> {
  /** The first format that knows a split that was handed over. */
  private static final int MOVES_VERSION = 101;

  @Override
  public int getVersion() {
    return FieldReader.VERSION;
  }

  @Override
  public byte[] serialize(ShardSplit split) {
    List<Shard> children = split.children();
    FieldWriter out =
        new FieldWriter()
            .add(1, split.streamArn())
            .add(2, split.epoch())
            .add(3, write(split.shard()))
            .add(4, write(split.position()))
            .add(5, children != null);
    if (children != null) {
      children.forEach(child -> out.add(6, write(child)));
    }
    // An earlier release would skip the mark, and read the shard twice.
    return split.isHandedOver()
        ? out.add(7, split.handedOverInMove()).seal(MOVES_VERSION)
        : out.seal(FieldReader.FIRST_VERSION);
  }

  @Override
  public ShardSplit deserialize(int version, byte[] serialized) throws IOException {
    if (ApacheSplits.isVersion(version)) {
      return ApacheSplits.read(version, serialized);
    }
    FieldReader in = FieldReader.open(version, serialized);
    List<Shard> children = new ArrayList<>();
    for (FieldReader child : in.allNested(6)) {
      children.add(readShard(child));
    }
    ShardSplit split =
        new ShardSplit(
            in.text(1),
            in.number(2),
            readShard(in.nested(3)),
            readPosition(in.nested(4)),
            in.has(5) ? children : null);
    return in.has(7) ? split.handOver(in.number(7)) : split;
  }

  public static FieldWriter write(Shard shard) {
    FieldWriter out =
        new FieldWriter()
            .add(1, shard.id())
            .add(2, Double.doubleToLongBits(shard.hashStart()))
            .add(3, Double.doubleToLongBits(shard.hashShare()));
    shard.parents().forEach(parent -> out.add(4, parent));
    return out;
  }

  public static FieldWriter write(Position position) {
    FieldWriter out =
        new FieldWriter()
            .add(1, position.startMillis())
            .add(2, position.lastSequenceNumber())
            .add(3, position.lastArrivalMillis())
            .add(4, position.subSequence())
            .add(5, position.continuation())
            .add(6, position.readUpToMillis());
    // An earlier release ignores these, and so meets the record again.
    position.skips().forEach(skip -> out.add(7, skip));
    return position.quietMillis() == Position.UNKNOWN ? out : out.add(8, position.quietMillis());
  }

  public static Shard readShard(FieldReader in) throws IOException {
    return new Shard(
        in.text(1),
        in.texts(4),
        Double.longBitsToDouble(in.number(2)),
        Double.longBitsToDouble(in.number(3)));
  }

  public static Position readPosition(FieldReader in) throws IOException {
    try {
      return new Position(
              in.number(1),
              in.optionalText(2),
              in.number(3),
              in.number(4),
              in.optionalText(5),
              in.number(6))
          .withSkips(in.texts(7))
          .withQuietAt(in.has(8) ? in.number(8) : Position.UNKNOWN);
    } catch (IllegalArgumentException e) {
      throw FieldReader.damaged("a position contradicts itself");
    }
  }
}
