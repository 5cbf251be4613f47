package io.kinesisefo.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toList;

import io.kinesisefo.kinesis.KinesisFailure;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import software.amazon.awssdk.core.SdkBytes;
import software.amazon.awssdk.services.kinesis.model.PutRecordsRequestEntry;
import software.amazon.awssdk.services.kinesis.model.PutRecordsResultEntry;
import software.amazon.awssdk.utils.Md5Utils;

/**
 * Writes records numbered from 0, under keys that take turns.
 *
 * <p>Its retries must not upset the verdict. A batch holds each key once, and is stored in full
 * before the next is sent, which keeps each key's order. A write that failed may have been stored
 * all the same, so each write has a serial number, and only the acknowledged ones are judged.
 */
final class Producer {
  static final int KEYS = 256;
  static final List<Integer> ALL_KEYS = IntStream.range(0, KEYS).boxed().collect(toList());

  /** The keys in the lower half of the hash space. Kinesis reads a key's MD5 as unsigned. */
  static final List<Integer> LOWER_KEYS =
      ALL_KEYS.stream()
          .filter(key -> Md5Utils.computeMD5Hash(partitionKey(key).getBytes(UTF_8))[0] >= 0)
          .collect(toList());

  private static final int DROPPED = 10;
  private static final int REPEATED = 20;
  private static final int DELAYED = 30;
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  /** Sends one PutRecords request, and does not repeat it. */
  interface Sender {
    List<PutRecordsResultEntry> send(List<PutRecordsRequestEntry> batch)
        throws InterruptedException;
  }

  /** Every write so far, at the index of its serial number. */
  private final List<Write> writes = new ArrayList<>();

  /** Every record's key, at the index of its number. */
  private final List<Integer> keyOfNumber = new ArrayList<>();

  private final Map<String, Integer> storedByShard = new HashMap<>();
  private final Sender sender;
  private final boolean sabotage;
  private List<Integer> keysInUse = ALL_KEYS;
  private int written;

  Producer(Sender sender, boolean sabotage) {
    this.sender = sender;
    this.sabotage = sabotage;
  }

  /** From now on, only these keys take turns. */
  void useKeys(List<Integer> keys) {
    keysInUse = keys;
  }

  int written() {
    return written;
  }

  int storedIn(String shardId) {
    return storedByShard.getOrDefault(shardId, 0);
  }

  /** The shard that acknowledged an entry's write; empty if none did. */
  String shardOf(long entry) {
    return writes.get(Entry.number(entry)).shardId;
  }

  /** Turns a payload into an {@link Entry} that holds its write's serial number, as of now. */
  static long read(byte[] data) {
    ByteBuffer in = ByteBuffer.wrap(data);
    return Entry.of(in.getInt(), (System.nanoTime() - in.getLong()) / 1000);
  }

  /** Judges the entries that {@link #read} made. */
  Verdict verdict(long[] committed, Windows windows) {
    return new Verdict(
        written,
        Arrays.stream(committed)
            .filter(entry -> !shardOf(entry).isEmpty())
            .map(entry -> Entry.renumber(entry, writes.get(Entry.number(entry)).number))
            .toArray(),
        keyOfNumber::get,
        windows);
  }

  /** Writes the next records, and returns when all are stored. */
  void write(int count) throws InterruptedException {
    Deque<Integer> due = new ArrayDeque<>();
    for (int number = written; number < written + count; number++) {
      keyOfNumber.add(keysInUse.get(number % keysInUse.size()));
      due.addAll(sabotage ? sabotaged(number) : List.of(number));
    }
    while (!due.isEmpty()) {
      Set<Integer> keys = new HashSet<>();
      List<Integer> batch = new ArrayList<>();
      while (!due.isEmpty() && keys.add(keyOfNumber.get(due.getFirst()))) {
        batch.add(due.removeFirst());
      }
      store(batch);
    }
    written += count;
  }

  private static String partitionKey(int key) {
    return "key-" + key;
  }

  /** The late record is overtaken within its key, as the demo begins with all keys in use. */
  private static List<Integer> sabotaged(int number) {
    if (number == DROPPED || number == DELAYED) {
      return List.of();
    }
    if (number == REPEATED) {
      return List.of(number, number);
    }
    return number == DELAYED + KEYS ? List.of(number, DELAYED) : List.of(number);
  }

  private void store(List<Integer> batch) throws InterruptedException {
    long start = System.nanoTime();
    List<Integer> missing = batch;
    while (true) {
      List<Write> attempt = missing.stream().map(this::newWrite).collect(toList());
      String refusal = send(attempt);
      missing =
          attempt.stream().filter(w -> w.shardId.isEmpty()).map(w -> w.number).collect(toList());
      if (missing.isEmpty()) {
        return;
      }
      if (System.nanoTime() - start > PATIENCE.toNanos()) {
        throw new IllegalStateException("Kinesis keeps refusing the demo's records: " + refusal);
      }
      Thread.sleep(100);
    }
  }

  /** Marks the writes that were acknowledged, and returns why the others were not. */
  private String send(List<Write> attempt) throws InterruptedException {
    List<PutRecordsResultEntry> results;
    try {
      results = sender.send(attempt.stream().map(Write::toRequest).collect(toList()));
    } catch (KinesisFailure e) {
      if (!Service.passes(e)) {
        throw e;
      }
      return String.valueOf(e.getMessage());
    }
    String refusal = "";
    for (int i = 0; i < results.size(); i++) {
      PutRecordsResultEntry result = results.get(i);
      if (result.errorCode() == null) {
        attempt.get(i).shardId = result.shardId();
        storedByShard.merge(result.shardId(), 1, Integer::sum);
      } else {
        refusal = result.errorCode() + ": " + result.errorMessage();
      }
    }
    return refusal;
  }

  private Write newWrite(int number) {
    Write write = new Write(writes.size(), number, keyOfNumber.get(number));
    writes.add(write);
    return write;
  }

  /** One attempt to store one record. */
  private static final class Write {
    final int serial;
    final int number;
    final int key;

    /** Empty unless the write was acknowledged. */
    String shardId = "";

    Write(int serial, int number, int key) {
      this.serial = serial;
      this.number = number;
      this.key = key;
    }

    PutRecordsRequestEntry toRequest() {
      byte[] data = new byte[Integer.BYTES + Long.BYTES];
      ByteBuffer.wrap(data).putInt(serial).putLong(System.nanoTime());
      return PutRecordsRequestEntry.builder()
          .partitionKey(partitionKey(key))
          .data(SdkBytes.fromByteArray(data))
          .build();
    }
  }
}
