package io.kinesisefo.simulation;

import static java.util.stream.Collectors.toList;

import io.kinesisefo.kinesis.WireRecord;
import io.kinesisefo.split.Shard;
import io.kinesisefo.split.StartingPosition;
import io.kinesisefo.testing.Aggregates;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What the simulated Kinesis holds. */
public final class World {
  static final long RETENTION_MILLIS = 24 * 3_600_000L;

  long retentionMillis = RETENTION_MILLIS;

  /** How many partition keys there are, and so the most shards that a stream can have. */
  public int keys = 12;

  public final Unknowns unknowns = new Unknowns();
  public final Quotas quotas = new Quotas();

  /** Whether records are trimmed as soon as they are old enough, and not only when a test says. */
  boolean trimsPromptly;

  public int recordBytes = 4;
  public int mostRecordsInEvent = 5;
  int mostBytesInChunk = 200;

  /** How many wrong replies each subject has had. */
  private final Map<String, Integer> wrongReplies = new HashMap<>();

  public final Map<String, Stream> streams = new TreeMap<>();

  /** Every user record, by the id in its payload. */
  public final List<Item> items = new ArrayList<>();

  /** How far the service's clock is ahead of the job's. */
  public long skewMillis;

  /** Whether calls and subscriptions fail now and then. */
  public boolean stormy = true;

  public boolean expectsDeregistering;

  private final Timeline time;
  private long number = 1_000_000_000;

  public World(Timeline time) {
    this.time = time;
  }

  static String arn(int index) {
    return "arn:aws:kinesis:us-east-1:123456789012:stream/s" + index;
  }

  public long now() {
    return time.now + skewMillis;
  }

  /** As in a Date header. */
  long date() {
    return now() / 1000 * 1000;
  }

  String nextNumber() {
    number += time.between(1, 1000);
    return String.valueOf(number);
  }

  /** Whether to give a wrong reply now. No subject gets enough of them to confirm one. */
  boolean errs(String subject) {
    return stormy && time.chance(4) && wrongReplies.merge(subject, 1, Integer::sum) <= 2;
  }

  /** Applies the retention period to a shard that is about to be looked at. */
  Log trimmed(Log log) {
    Timeline.runIf(trimsPromptly, () -> log.trimBefore(now() - retentionMillis));
    return log;
  }

  public Stream create(int shards) {
    return create(arn(streams.size()), shards);
  }

  /** It takes the place of any stream with this ARN. */
  public Stream create(String arn, int shards) {
    Stream stream = new Stream(arn);
    for (int i = 0; i < shards; i++) {
      stream.add(i * keys / shards, (i + 1) * keys / shards);
    }
    stream.isRecreated = streams.put(stream.arn, stream) != null;
    return stream;
  }

  List<Log> shards() {
    return streams.values().stream().flatMap(stream -> stream.logs.stream()).collect(toList());
  }

  /** A stream with its shards and its consumer. */
  public final class Stream {
    public final String arn;
    final long createdMillis = date();
    public final List<Log> logs = new ArrayList<>();
    public String consumerArn;
    public long consumerActiveAt;
    public boolean hasAllConsumers;
    boolean deleted;
    boolean isRecreated;
    private final Map<Integer, Item> lastByKey = new HashMap<>();

    Stream(String arn) {
      this.arn = arn;
    }

    /** Null if it has no such shard, as when the caller means an earlier stream of this name. */
    Log log(String shardId) {
      int index = Integer.parseInt(shardId.substring("shardId-".length()));
      return index < logs.size() ? trimmed(logs.get(index)) : null;
    }

    public void delete() {
      deleted = true;
      logs.forEach(log -> log.trimBefore(Long.MAX_VALUE));
      logs.forEach(Log::changed);
    }

    /** Writes a plain record, a large one or an aggregate. */
    public void write() {
      write(time.random.nextInt(keys), time.chance(20) ? time.between(2, 5) : 1);
    }

    public void write(int key, int userRecords) {
      Log log =
          logs.stream()
              .filter(Log::isOpen)
              .filter(l -> l.from <= key && key < l.to)
              .findFirst()
              .orElseThrow();
      Stored stored = new Stored(nextNumber(), now());
      List<Map.Entry<String, byte[]>> payloads = new ArrayList<>();
      for (int i = userRecords; i > 0; i--) {
        Item item = new Item(items.size(), key, log, stored, lastByKey.get(key));
        int size = stormy && time.chance(3) ? 1500 : recordBytes;
        payloads.add(Map.entry("k" + key, ByteBuffer.allocate(size).putInt(item.id).array()));
        lastByKey.put(key, item);
        stored.items.add(item);
        items.add(item);
      }
      stored.data = payloads.size() == 1 ? payloads.get(0).getValue() : Aggregates.of(payloads);
      log.records.add(stored);
      log.numbers.put(stored.sequenceNumber(), log.records.size());
      log.changed();
    }

    void reshard() {
      List<Log> open = open();
      int index = time.random.nextInt(open.size());
      Log log = open.get(index);
      if (index + 1 < open.size() && time.chance(55)) {
        add(log.from, open.get(index + 1).to, log, open.get(index + 1));
      } else if (log.to - log.from > 1) {
        int middle = time.between(log.from + 1, log.to - 1);
        add(log.from, middle, log);
        add(middle, log.to, log);
      }
    }

    private List<Log> open() {
      return logs.stream()
          .filter(Log::isOpen)
          .sorted(Comparator.comparingInt(log -> log.from))
          .collect(toList());
    }

    public void add(int from, int to, Log... parents) {
      Log log = new Log(this, from, to, keys, List.of(parents));
      logs.add(log);
      for (Log parent : parents) {
        parent.children.add(log);
        parent.closedMillis = now();
        parent.changed(); // Its end can name one child of two, as a racing listing could.
      }
    }
  }

  /** A shard. */
  public static final class Log {
    final Stream stream;
    public final Shard shard;
    final int from;
    final int to;
    final List<Log> parents;
    final List<Log> children = new ArrayList<>();
    public final List<Stored> records = new ArrayList<>();

    /** The numbers that it has given out, each with the index of the record that follows it. */
    final Map<String, Integer> numbers = new HashMap<>();

    long closedMillis = Long.MAX_VALUE;
    boolean expired;

    /** It is listed, but no read finds it. */
    public boolean isUnreadable;

    /** The next listing leaves it out. */
    boolean missesListing;

    /** How many records have been trimmed. */
    int trimmed;

    public FakeSubscription subscription;
    long subscribedAt;

    Log(Stream stream, int from, int to, int keys, List<Log> parents) {
      this.stream = stream;
      this.from = from;
      this.to = to;
      this.parents = parents;
      String id = "shardId-" + String.valueOf(1_000_000_000_000L + stream.logs.size()).substring(1);
      List<String> parentIds = parents.stream().map(log -> log.shard.id()).collect(toList());
      shard = new Shard(id, parentIds, (double) from / keys, (double) (to - from) / keys);
    }

    boolean isOpen() {
      return children.isEmpty();
    }

    boolean descendsFrom(Log other) {
      return parents.stream().anyMatch(parent -> parent == other || parent.descendsFrom(other));
    }

    /** The index of the first record from there on. */
    int indexOf(StartingPosition start) {
      if (start.number() != null) {
        int back = start.type() == StartingPosition.Type.AT_SEQUENCE_NUMBER ? 1 : 0;
        return Math.max(trimmed, numbers.get(start.number()) - back);
      }
      int index = trimmed;
      while (index < records.size() && records.get(index).arrivalMillis() < start.millis()) {
        index++;
      }
      return index;
    }

    void trimBefore(long millis) {
      expired |= closedMillis < millis;
      while (trimmed < records.size() && records.get(trimmed).arrivalMillis() < millis) {
        records.get(trimmed++).items.forEach(item -> item.trimmed = true);
      }
    }

    void changed() {
      if (subscription != null) {
        subscription.pump();
      }
    }

    @Override
    public String toString() {
      return stream.arn + "/" + shard.id();
    }
  }

  /** A Kinesis record. */
  public static final class Stored implements WireRecord {
    final List<Item> items = new ArrayList<>();
    private final String number;
    private final long arrivalMillis;
    private byte[] data;

    Stored(String number, long arrivalMillis) {
      this.number = number;
      this.arrivalMillis = arrivalMillis;
    }

    @Override
    public String sequenceNumber() {
      return number;
    }

    @Override
    public String partitionKey() {
      return null;
    }

    @Override
    public long arrivalMillis() {
      return arrivalMillis;
    }

    @Override
    public byte[] data() {
      return data;
    }

    @Override
    public int size() {
      return data.length;
    }
  }

  /** A user record, and what has become of it. */
  public static final class Item {
    final int id;
    final int key;
    final Log log;
    public final Stored stored;
    final Item previousOfKey;

    /** The attempt whose emitting of it still counts, if any. */
    public FakeTask emittedBy;

    /** The attempts that emitted it and then failed alone. */
    final List<FakeTask> undoneBy = new ArrayList<>(0);

    public long emittedMillis;
    boolean committed;
    boolean trimmed;

    Item(int id, int key, Log log, Stored stored, Item previousOfKey) {
      this.key = key;
      this.id = id;
      this.log = log;
      this.stored = stored;
      this.previousOfKey = previousOfKey;
    }

    @Override
    public String toString() {
      return "record " + id + " (" + stored.sequenceNumber() + " in " + log + ")";
    }
  }
}
