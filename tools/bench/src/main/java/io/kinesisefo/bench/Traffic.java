package io.kinesisefo.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toList;

import io.kinesisefo.emulator.EmulatedStream;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;
import java.util.stream.Stream;

/**
 * Writes a run's records, and keeps their count and the sum of their ids. A payload is a random id,
 * the time of the write (0 if it is not timed) and random bytes.
 */
final class Traffic {
  static final String KEY = "customer-0123456789";

  /** A backlog repeats this many payloads, so that millions of records fit in the emulator. */
  static final int DISTINCT = 1009;

  private final Random random = new Random(1);
  private long count;
  private long checksum;

  static long id(byte[] payload) {
    return ByteBuffer.wrap(payload).getLong(0);
  }

  static long writtenMicros(byte[] payload) {
    return ByteBuffer.wrap(payload).getLong(Long.BYTES);
  }

  /** The wall clock, since {@link System#nanoTime} need not agree between processes. */
  static long nowMicros() {
    Instant now = Instant.now();
    return now.getEpochSecond() * 1_000_000 + now.getNano() / 1000;
  }

  long count() {
    return count;
  }

  /** Throws unless the reader has seen exactly what was written. */
  void verify(Reading read) {
    if (read.records != count || read.checksum != checksum) {
      throw new IllegalStateException(
          "Wrote " + count + " records, but " + read.records + " arrived, or other ones.");
    }
  }

  void onePerShard(EmulatedStream stream) {
    stream.openShardIds().forEach(shard -> put(stream, shard, List.of(payload(100))));
  }

  /** Writes timed records at even intervals, each to a shard chosen at random. */
  void timed(EmulatedStream stream, List<String> shards, int rate, int bytes, double seconds) {
    long start = System.nanoTime();
    for (int i = 0; i < rate * seconds; i++) {
      byte[] payload = payload(bytes);
      sleepUntil(start + i * 1_000_000_000L / rate);
      ByteBuffer.wrap(payload).putLong(Long.BYTES, nowMicros());
      put(stream, shards.get(random.nextInt(shards.size())), List.of(payload));
    }
  }

  /** Writes events of 100-byte records at even intervals, to each shard in turn. */
  void events(EmulatedStream stream, int perShardSecond, int records, double seconds) {
    List<String> shards = stream.openShardIds();
    int rate = perShardSecond * shards.size();
    long start = System.nanoTime();
    for (int i = 0; i < rate * seconds; i++) {
      List<byte[]> event = Stream.generate(() -> payload(100)).limit(records).collect(toList());
      sleepUntil(start + i * 1_000_000_000L / rate);
      put(stream, shards.get(i % shards.size()), event);
    }
  }

  /** Writes a number of records to each shard, chosen by its index. They repeat one payload. */
  void round(EmulatedStream stream, IntUnaryOperator records, int bytes) {
    byte[] payload = payload(bytes);
    List<String> shards = stream.openShardIds();
    for (int i = 0; i < shards.size(); i++) {
      if (records.applyAsInt(i) > 0) {
        put(stream, shards.get(i), Collections.nCopies(records.applyAsInt(i), payload));
      }
    }
  }

  /** Writes about this many user records, evenly over the shards. */
  void backlog(EmulatedStream stream, int records, int bytes, int perAggregate)
      throws NoSuchAlgorithmException {
    byte[][] data = new byte[DISTINCT][];
    long[] idSums = new long[DISTINCT];
    for (int i = 0; i < DISTINCT; i++) {
      byte[][] payloads = new byte[perAggregate][];
      for (int j = 0; j < perAggregate; j++) {
        payloads[j] = payload(bytes);
        idSums[i] += id(payloads[j]);
      }
      data[i] = perAggregate == 1 ? payloads[0] : aggregate(payloads);
    }
    repeat(stream, records / perAggregate, data, i -> idSums[i], perAggregate);
  }

  /** Writes about this many of the query's orders, as the in-memory source makes them. */
  void orders(EmulatedStream stream, int records) {
    repeat(stream, records, Query.orders(), id -> id, 1);
  }

  /** Goes round {@code data}, filling one shard after the other. */
  private void repeat(
      EmulatedStream stream, int records, byte[][] data, IntToLongFunction idSum, int userRecords) {
    List<String> shards = stream.openShardIds();
    int perShard = records / shards.size();
    for (int i = 0; i < perShard * shards.size(); i++) {
      stream.putToShard(shards.get(i / perShard), KEY, data[i % data.length]);
      count += userRecords;
      checksum += idSum.applyAsLong(i % data.length);
    }
  }

  private void put(EmulatedStream stream, String shard, List<byte[]> payloads) {
    stream.putAllToShard(shard, KEY, payloads);
    for (byte[] payload : payloads) {
      count++;
      checksum += id(payload);
    }
  }

  static void sleepUntil(long dueNanos) {
    while (dueNanos - System.nanoTime() > 0) {
      LockSupport.parkNanos(dueNanos - System.nanoTime());
    }
  }

  private byte[] payload(int bytes) {
    byte[] payload = new byte[bytes];
    random.nextBytes(payload);
    ByteBuffer.wrap(payload).putLong(Long.BYTES, 0);
    return payload;
  }

  /** The KPL format: magic bytes, a protobuf message with one key and the records, and its MD5. */
  private static byte[] aggregate(byte[][] payloads) throws NoSuchAlgorithmException {
    ByteArrayOutputStream message = new ByteArrayOutputStream();
    field(message, 1, KEY.getBytes(UTF_8));
    for (byte[] payload : payloads) {
      ByteArrayOutputStream record = new ByteArrayOutputStream();
      record.writeBytes(new byte[] {1 << 3, 0}); // The key's index.
      field(record, 3, payload);
      field(message, 3, record.toByteArray());
    }
    byte[] body = message.toByteArray();
    byte[] digest = MessageDigest.getInstance("MD5").digest(body);
    return ByteBuffer.allocate(Integer.BYTES + body.length + digest.length)
        .putInt(0xF3899AC2)
        .put(body)
        .put(digest)
        .array();
  }

  private static void field(ByteArrayOutputStream out, int number, byte[] value) {
    out.write(number << 3 | 2);
    int length = value.length;
    for (; length > 0x7f; length >>>= 7) {
      out.write(length | 0x80);
    }
    out.write(length);
    out.writeBytes(value);
  }
}
