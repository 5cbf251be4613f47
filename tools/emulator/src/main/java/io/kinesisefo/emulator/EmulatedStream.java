package io.kinesisefo.emulator;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigInteger;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A stream, for a test to write to and reshard directly. Thread-safe. Rate limits and faults do not
 * apply to these methods, and they refuse bad arguments with IllegalArgumentException.
 */
public final class EmulatedStream {
  static final int MAX_RECORD_BYTES = 10 << 20;

  final long incarnation;
  final Settings settings;
  final Instant created;
  final ShardMap shardMap;
  final Consumers consumers;
  volatile int maxRecordKib = 1024;
  volatile String mode = "PROVISIONED";
  volatile boolean deleted;
  volatile boolean placesRecords;

  private final Streams streams;
  private final String arn;
  private final AtomicLong placed = new AtomicLong();
  private volatile Duration retention = Duration.ofHours(24);

  EmulatedStream(Streams streams, String arn, Instant created) {
    this.streams = streams;
    this.incarnation = streams.nextIncarnation();
    this.settings = streams.settings;
    this.arn = arn;
    this.created = created;
    this.consumers = new Consumers(streams, arn);
    this.shardMap = new ShardMap(this);
  }

  public String arn() {
    return arn;
  }

  public String name() {
    return arn.substring(arn.indexOf('/') + 1);
  }

  /**
   * Switches the record distribution to {@code AUTO}, or back. With it, records are spread over the
   * open shards, whatever their keys.
   */
  public void autoDistribution(boolean on) {
    placesRecords = on;
  }

  /** Appends a record to the open shard that its key hashes to. The data is not copied. */
  public StoredRecord put(String partitionKey, byte[] data) {
    checkSize(data);
    return shardMap.append(place(hash(partitionKey)), partitionKey, data);
  }

  /** Appends a record to an open shard, whatever its key. The data is not copied. */
  public StoredRecord putToShard(String shardId, @Nullable String partitionKey, byte[] data) {
    checkSize(data);
    return shardMap.any(shardId).append(partitionKey, data);
  }

  /** Like {@link #putToShard}, but the records appear at once, so they can share one event. */
  public List<StoredRecord> putAllToShard(
      String shardId, @Nullable String partitionKey, List<byte[]> payloads) {
    payloads.forEach(EmulatedStream::checkSize);
    return shardMap.any(shardId).appendAll(partitionKey, payloads);
  }

  /** The retained records of a shard, in order. */
  public List<StoredRecord> records(String shardId) {
    return shardMap.any(shardId).records();
  }

  /** The open shards in hash order, so neighbours in the list can be merged. */
  public List<String> openShardIds() {
    return ids(shardMap.open());
  }

  /** The shards that have not expired, oldest first. */
  public List<ShardInfo> shards() {
    return shardMap.retained().stream().map(Shard::info).collect(Collectors.toList());
  }

  /** Splits a shard in half and returns its children, the lower hash range first. */
  public List<String> split(String shardId) {
    Shard parent = shardMap.get(shardId);
    return ids(
        shardMap.split(
            parent, parent.firstHash.add(parent.lastHash).add(BigInteger.ONE).shiftRight(1)));
  }

  /** Merges two adjacent shards and returns their child. */
  public String merge(String shardId, String adjacentShardId) {
    return shardMap.merge(shardMap.get(shardId), shardMap.get(adjacentShardId)).id;
  }

  /** Scales to equal shards as UpdateShardCount does, repeating to go beyond half or double. */
  public void updateShardCount(int count) {
    shardMap.scale(count);
  }

  /** Sets the retention period, which may be shorter than the 24 hours that AWS requires. */
  public void retention(Duration period) {
    if (period.isNegative() || period.isZero()) {
      throw ApiException.invalid("The retention period must be positive.");
    }
    trim();
    retention = period;
  }

  public Duration retention() {
    return retention;
  }

  /** Drops the records that arrived before a time, and expires the shards closed before it. */
  public void trimBefore(Instant time) {
    long millis = time.plusNanos(999_999).toEpochMilli();
    shardMap.retained().forEach(shard -> shard.trimBefore(millis));
  }

  /** Registers a consumer that is ACTIVE at once, and returns its ARN. */
  public String registerConsumer(String name) {
    return consumers.register(name, true).arn;
  }

  /** Removes a consumer at once. Its open subscriptions go on until they expire. */
  public void deleteConsumer(String name) {
    consumers.remove(name);
  }

  /** The consumers in any state, DELETING included, by name. */
  public List<String> consumerNames() {
    return consumers.list().stream().map(consumer -> consumer.name).collect(Collectors.toList());
  }

  /** The newest continuation number sent for a shard; null if none was. */
  public @Nullable String lastContinuation(String shardId) {
    Shard shard = shardMap.any(shardId);
    long position = shard.lastContinuation.get();
    return position == 0 ? null : shard.numbers.format(position);
  }

  /** {@link System#nanoTime} when the event that ends a shard was last written; 0 if never. */
  public long endSentNanos(String shardId) {
    return shardMap.any(shardId).endSentNanos;
  }

  @Override
  public String toString() {
    return arn;
  }

  /** The hash key that decides a record's shard. */
  BigInteger place(BigInteger hash) {
    return placesRecords ? hash("record " + placed.incrementAndGet()) : hash;
  }

  long nowMillis() {
    return streams.nowMillis();
  }

  long horizonMillis(long nowMillis) {
    return nowMillis - retention.toMillis() - settings.trimDelay().toMillis();
  }

  /** Trims now, before a change of clock or retention could bring old records back. */
  void trim() {
    shardMap.retained().forEach(Shard::trim);
  }

  static BigInteger hash(String partitionKey) {
    try {
      return new BigInteger(
          1, MessageDigest.getInstance("MD5").digest(partitionKey.getBytes(UTF_8)));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("This JVM has no MD5", e);
    }
  }

  private static void checkSize(byte[] data) {
    if (data.length > MAX_RECORD_BYTES) {
      throw ApiException.invalid("A record holds at most 10 MiB, not " + data.length + " bytes.");
    }
  }

  private static List<String> ids(List<Shard> shards) {
    return shards.stream().map(shard -> shard.id).collect(Collectors.toList());
  }
}
