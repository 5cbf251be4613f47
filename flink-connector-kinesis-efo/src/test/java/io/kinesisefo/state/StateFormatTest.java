package io.kinesisefo.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.kinesisefo.enumerator.EnumeratorState;
import io.kinesisefo.enumerator.discovery.DiscoveryState;
import io.kinesisefo.enumerator.graph.ShardState;
import io.kinesisefo.enumerator.graph.ShardStatus;
import io.kinesisefo.enumerator.graph.StreamDescription;
import io.kinesisefo.enumerator.graph.StreamStart;
import io.kinesisefo.enumerator.graph.StreamState;
import io.kinesisefo.enumerator.graph.Takeover;
import io.kinesisefo.split.Position;
import io.kinesisefo.split.Shard;
import io.kinesisefo.split.ShardSplit;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The format of both serializers: what it keeps, how it ages, and what damage does to it. */
class StateFormatTest {
  private static final String ARN = "arn:aws:kinesis:us-east-1:123456789012:stream/orders";
  private static final Shard PARENT = new Shard("shardId-000000000003", List.of(), 0.25, 0.5);
  private static final Shard CHILD =
      new Shard("shardId-000000000007", List.of(PARENT.id(), "shardId-000000000004"), 0.25, 0.75);
  private static final Position IN_AGGREGATE =
      new Position(1, "4960", 2, 3, null, 4).withSkips(List.of("4960,5", "4970"));
  private static final Position CONTINUED =
      new Position(5, "4961", 6, Position.WHOLE, "4962", 7).withQuietAt(8);

  static Stream<Sample<?>> samples() {
    SplitSerializer splits = new SplitSerializer();
    Set<String> inSplit = Set.of("/3", "/4", "/6");
    Set<String> inState = Set.of("/6", "/6/11", "/6/11/1", "/6/11/2");
    return Stream.of(
        new Sample<>(splits, new ShardSplit(ARN, 2, CHILD, IN_AGGREGATE, null), inSplit),
        new Sample<>(splits, new ShardSplit(ARN, 0, PARENT, CONTINUED, List.of(CHILD)), inSplit),
        new Sample<>(splits, new ShardSplit(ARN, 0, PARENT, Position.from(0), List.of()), inSplit),
        new Sample<>(
            new EnumeratorStateSerializer(),
            new EnumeratorState(DiscoveryState.INITIAL, List.of()),
            inState),
        new Sample<>(new EnumeratorStateSerializer(), fullState(), inState));
  }

  @ParameterizedTest
  @MethodSource("samples")
  void opensInTheFirstReleaseUnlessASplitIsHandedOver(Sample<?> sample) throws IOException {
    assertThat(ByteBuffer.wrap(sample.bytes()).getInt()).isEqualTo(100);
  }

  @Test
  void keepsAHandedOverSplitFromReleasesThatWouldReadIt() throws IOException {
    ShardSplit split = new ShardSplit(ARN, 2, CHILD, IN_AGGREGATE, null).handOver(3);
    byte[] bytes = new SplitSerializer().serialize(split);

    assertThat(ByteBuffer.wrap(bytes).getInt()).isEqualTo(101);
    assertThat(new SplitSerializer().deserialize(101, bytes))
        .usingRecursiveComparison()
        .isEqualTo(split);
  }

  @ParameterizedTest
  @MethodSource("samples")
  void keepsEveryField(Sample<?> sample) throws IOException {
    assertThat(sample.read(100, sample.bytes())).usingRecursiveComparison().isEqualTo(sample.value);
  }

  @ParameterizedTest
  @MethodSource("samples")
  void opensLaterStateThatHasNewFieldsAtEveryLevel(Sample<?> sample) throws IOException {
    byte[] later = seal(100, withNewFields(fieldsOf(sample.bytes()), "", sample.nested));

    assertThat(sample.read(107, later)).usingRecursiveComparison().isEqualTo(sample.value);
  }

  @ParameterizedTest
  @MethodSource("samples")
  void refusesStateThatNeedsALaterRelease(Sample<?> sample) {
    assertThatIOException()
        .isThrownBy(() -> sample.read(107, seal(104, new byte[] {1, 2, 3})))
        .withMessageContainingAll(
            "needs a later release", "format 104", "reads up to " + FieldReader.VERSION)
        .withMessageNotContaining("damaged");
  }

  @ParameterizedTest
  @MethodSource("samples")
  void refusesItsBytesUnderAnyEarlierVersion(Sample<?> sample) throws IOException {
    for (int version = -1; version < 100; version++) {
      assertDamaged(sample, version, sample.bytes());
    }
  }

  @ParameterizedTest
  @MethodSource("samples")
  void refusesEveryTruncationAndEveryFlippedBit(Sample<?> sample) throws IOException {
    byte[] bytes = sample.bytes();
    assertDamaged(sample, 100, Arrays.copyOf(bytes, bytes.length + 1));
    for (int i = 0; i < bytes.length; i++) {
      assertDamaged(sample, 100, Arrays.copyOf(bytes, i));
      for (int bit = 0; bit < 8; bit++) {
        byte[] flipped = bytes.clone();
        flipped[i] ^= (byte) (1 << bit);
        assertDamaged(sample, 100, flipped);
      }
    }
  }

  @ParameterizedTest
  @MethodSource("samples")
  void refusesAHugeLengthUnderAValidChecksum(Sample<?> sample) {
    for (int length : new int[] {Integer.MAX_VALUE, Integer.MIN_VALUE, -1}) {
      byte[] field = ByteBuffer.allocate(9).put((byte) 1).putInt(length).array();
      assertDamaged(sample, 100, seal(100, field));
    }
  }

  /** The checksum is made to fit, so that the garbage reaches the parser. */
  @ParameterizedTest
  @MethodSource("samples")
  void fuzzedFieldsAreRefusedOrGiveStateThatCanBeStoredAgain(Sample<?> sample) throws IOException {
    Random random = new Random(100);
    byte[] fields = fieldsOf(sample.bytes());
    int refused = 0;
    for (int round = 0; round < 10_000; round++) {
      byte[] garbled = fields.clone();
      for (int edits = 1 + random.nextInt(3); edits > 0; edits--) {
        garbled[random.nextInt(garbled.length)] =
            (byte) random.nextInt(random.nextBoolean() ? 12 : 256);
      }
      byte[] accepted;
      try {
        accepted = sample.rewrite(seal(100, garbled));
      } catch (IOException e) {
        assertThat(e).hasMessageContaining("state is damaged");
        refused++;
        continue;
      }
      assertThat(sample.rewrite(accepted)).isEqualTo(accepted);
    }
    assertThat(refused).isBetween(1, 9_999);
  }

  private static void assertDamaged(Sample<?> sample, int version, byte[] bytes) {
    assertThatIOException()
        .isThrownBy(() -> sample.read(version, bytes))
        .withMessageContainingAll("state is damaged", "restore from another");
  }

  private static EnumeratorState fullState() {
    Shard other = new Shard("shardId-000000000004", List.of(), 0.75, 0.25);
    StreamState stream =
        new StreamState(
            ARN,
            1,
            new StreamStart(2, true, 3, 4),
            new StreamDescription(5, 6, 7),
            new Takeover(PARENT.id()),
            List.of(
                new ShardState(PARENT, CONTINUED, ShardStatus.FINISHED),
                new ShardState(other, IN_AGGREGATE, ShardStatus.ASSIGNED, 12),
                new ShardState(CHILD, Position.from(0), ShardStatus.WAITING)));
    return new EnumeratorState(
        new DiscoveryState(9, 10, "us-east-1 orders.*", 11, "digest", "flink-billing"),
        List.of(stream, StreamState.added(ARN + "2", 8, StreamStart.unlisted(0, false))));
  }

  /** Puts an unknown field before each field, as a later release's writer might. */
  private static byte[] withNewFields(byte[] fields, String path, Set<String> nested) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    for (ByteBuffer in = ByteBuffer.wrap(fields); in.hasRemaining(); ) {
      byte tag = in.get();
      byte[] value = new byte[in.getInt()];
      in.get(value);
      String inner = path + "/" + tag;
      out.writeBytes(field((byte) 200, new byte[] {-1, 0, 7}));
      out.writeBytes(
          field(tag, nested.contains(inner) ? withNewFields(value, inner, nested) : value));
    }
    return out.toByteArray();
  }

  private static byte[] field(byte tag, byte[] value) {
    return ByteBuffer.allocate(5 + value.length).put(tag).putInt(value.length).put(value).array();
  }

  private static byte[] fieldsOf(byte[] sealed) {
    return Arrays.copyOfRange(sealed, 4, sealed.length - 4);
  }

  private static byte[] seal(int oldestReader, byte[] fields) {
    ByteBuffer out = ByteBuffer.allocate(fields.length + 8).putInt(oldestReader).put(fields);
    CRC32 crc = new CRC32();
    crc.update(out.array(), 0, out.position());
    return out.putInt((int) crc.getValue()).array();
  }

  /** A value with its serializer, and the paths of the tags that hold fields in turn. */
  static final class Sample<T> {
    final SimpleVersionedSerializer<T> serializer;
    final T value;
    final Set<String> nested;

    Sample(SimpleVersionedSerializer<T> serializer, T value, Set<String> nested) {
      this.serializer = serializer;
      this.value = value;
      this.nested = nested;
    }

    byte[] bytes() throws IOException {
      return serializer.serialize(value);
    }

    Object read(int version, byte[] bytes) throws IOException {
      return serializer.deserialize(version, bytes);
    }

    byte[] rewrite(byte[] bytes) throws IOException {
      return serializer.serialize(serializer.deserialize(100, bytes));
    }

    @Override
    public String toString() {
      return value.getClass().getSimpleName();
    }
  }
}
