package io.kinesisefo.state;

import io.kinesisefo.enumerator.EnumeratorState;
import io.kinesisefo.enumerator.discovery.DiscoveryState;
import io.kinesisefo.enumerator.graph.ShardState;
import io.kinesisefo.enumerator.graph.ShardStatus;
import io.kinesisefo.enumerator.graph.StreamDescription;
import io.kinesisefo.enumerator.graph.StreamStart;
import io.kinesisefo.enumerator.graph.StreamState;
import io.kinesisefo.enumerator.graph.Takeover;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/** The stored form of the enumerator's state. A tag is never reused or given a new meaning. */
@Internal
public final class EnumeratorStateSerializer implements SimpleVersionedSerializer<EnumeratorState> {
  /** A status is stored as its index here. */
  private static final List<ShardStatus> STATUSES =
      List.of(ShardStatus.WAITING, ShardStatus.ASSIGNED, ShardStatus.FINISHED);

  @Override
  public int getVersion() {
    return FieldReader.VERSION;
  }

  @Override
  public byte[] serialize(EnumeratorState state) {
    DiscoveryState discovery = state.discovery();
    FieldWriter out =
        new FieldWriter()
            .add(1, discovery.nextEpoch)
            .add(2, discovery.pinnedStopMillis)
            .add(3, discovery.pattern)
            .add(4, discovery.patternAddedAt)
            .add(5, discovery.replayDigest)
            .add(7, discovery.consumer);
    state.streams().forEach(stream -> out.add(6, write(stream)));
    return out.seal(FieldReader.FIRST_VERSION);
  }

  @Override
  public EnumeratorState deserialize(int version, byte[] serialized) throws IOException {
    if (ApacheState.isVersion(version)) {
      return ApacheState.read(version, serialized);
    }
    FieldReader in = FieldReader.open(version, serialized);
    List<StreamState> streams = new ArrayList<>();
    for (FieldReader fields : in.allNested(6)) {
      streams.add(readStream(fields));
    }
    return new EnumeratorState(
        new DiscoveryState(
            in.number(1),
            in.number(2),
            in.optionalText(3),
            in.number(4),
            in.optionalText(5),
            in.optionalText(7)),
        streams);
  }

  private static FieldWriter write(StreamState stream) {
    FieldWriter out =
        new FieldWriter()
            .add(1, stream.arn())
            .add(2, stream.epoch())
            .add(3, stream.start().addedAt)
            .add(4, stream.start().appearedLater)
            .add(5, stream.start().listedMillis)
            .add(6, stream.start().startMillis)
            .add(7, stream.description().createdMillis)
            .add(8, stream.description().retentionMillis)
            .add(9, stream.description().trimmedBeforeMillis)
            .add(10, stream.takeover().lastSeenShardId());
    stream.shards().forEach(shard -> out.add(11, write(shard)));
    return out;
  }

  private static FieldWriter write(ShardState shard) {
    FieldWriter out =
        new FieldWriter()
            .add(1, SplitSerializer.write(shard.shard()))
            .add(2, SplitSerializer.write(shard.position()))
            .add(3, STATUSES.indexOf(shard.status()));
    return shard.moves() == 0 ? out : out.add(4, shard.moves());
  }

  private static StreamState readStream(FieldReader in) throws IOException {
    List<ShardState> shards = new ArrayList<>();
    for (FieldReader fields : in.allNested(11)) {
      shards.add(readShard(fields));
    }
    return new StreamState(
        in.text(1),
        in.number(2),
        new StreamStart(in.number(3), in.has(4), in.number(5), in.number(6)),
        new StreamDescription(in.number(7), in.number(8), in.number(9)),
        new Takeover(in.optionalText(10)),
        shards);
  }

  private static ShardState readShard(FieldReader in) throws IOException {
    long status = in.number(3);
    if (status < 0 || status >= STATUSES.size()) {
      throw FieldReader.damaged("a shard has status " + status);
    }
    return new ShardState(
        SplitSerializer.readShard(in.nested(1)),
        SplitSerializer.readPosition(in.nested(2)),
        STATUSES.get((int) status),
        in.has(4) ? in.number(4) : 0);
  }
}
