package io.kinesisefo.emulator;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** The operations that put records and poll for them. */
final class RecordCalls {
  private static final int MAX_CALL_BYTES = 10 << 20;
  private static final int READ_BYTES_PER_SECOND = 2 << 20;
  private static final String ITERATOR = "GetRecords";

  private final Streams streams;
  private final RateLimits limits;
  private final Faults faults;

  RecordCalls(Streams streams, RateLimits limits, Faults faults) {
    this.streams = streams;
    this.limits = limits;
    this.faults = faults;
  }

  Struct putOne(Request request) {
    EmulatedStream stream = streams.get(request);
    Put put = new Put(request, stream);
    request.stopIfDryRun();
    return put(stream, put).with("EncryptionType", "NONE");
  }

  Struct putMany(Request request) {
    EmulatedStream stream = streams.get(request);
    List<Put> puts =
        request.children("Records").stream()
            .map(entry -> new Put(entry, stream))
            .collect(Collectors.toList());
    if (puts.stream().mapToLong(put -> put.size).sum() > MAX_CALL_BYTES) {
      throw ApiException.invalid("PutRecords takes at most 10 MiB.");
    }
    request.stopIfDryRun();
    List<Struct> results = new ArrayList<>();
    int failed = 0;
    for (Put put : puts) {
      try {
        results.add(put(stream, put));
      } catch (ApiException e) {
        failed++;
        results.add(new Struct().with("ErrorCode", e.type()).with("ErrorMessage", e.getMessage()));
      }
    }
    return new Struct()
        .with("FailedRecordCount", failed)
        .with("Records", results)
        .with("EncryptionType", "NONE");
  }

  Struct iterator(Request request) {
    Shard shard = streams.get(request).shardMap.readable(request.text("ShardId"));
    if (!limits.tryCall("iterator " + shard, 5)) {
      throw ApiException.throughput(shard);
    }
    Position start = request.position();
    long cursor = shard.seek(start, streams.settings.iteratorsTakeContinuations());
    request.stopIfDryRun();
    return new Struct()
        .with("ShardIterator", iteratorAt(shard, cursor, shard.startMillis(start, cursor)));
  }

  Struct get(Request request) {
    Token token = request.token();
    if (token == null || !token.kind.equals(ITERATOR)) {
      throw ApiException.invalid("Invalid ShardIterator.");
    }
    if (token.expired(streams.settings.iteratorLifetime(), faults.iteratorsRevokedNanos())) {
      throw new ApiException("ExpiredIteratorException", "The shard iterator has expired.");
    }
    Shard shard = streams.get(request).shardMap.readable(token.key);
    int limit = request.number("Limit", 10_000);
    if (!limits.tryCall("get " + shard, 5)) {
      throw ApiException.throughput(shard);
    }
    request.stopIfDryRun();
    long maxGapMillis = streams.settings.emptyTimePerPoll().toMillis();
    Batch batch =
        faults.hit(Rule.Kind.EMPTY_REPLY, ITERATOR, token.streamArn, shard.id) == null
            ? shard.read(token.cursor, token.millis, maxGapMillis, limit, MAX_CALL_BYTES)
            : Batch.empty(token.cursor, token.millis, 1000);
    if (!limits.tryRead("read bytes " + shard, READ_BYTES_PER_SECOND, batch.bytes)) {
      throw ApiException.throughput(shard);
    }
    return new Struct()
        .with(
            "Records",
            batch.records.stream().map(RecordCalls::describe).collect(Collectors.toList()))
        .with(
            "NextShardIterator",
            batch.endsShard() ? null : iteratorAt(shard, batch.cursor, batch.reachedMillis))
        .with("MillisBehindLatest", batch.millisBehind)
        .with("ChildShards", batch.describeChildren());
  }

  private Struct put(EmulatedStream stream, Put put) {
    BigInteger hash = stream.place(put.hash);
    Shard shard = stream.shardMap.owner(hash);
    if (!limits.tryCall("put " + shard, 1000)
        || !limits.trySpend("put bytes " + shard, 1 << 20, put.size)) {
      throw ApiException.throughput(shard);
    }
    StoredRecord record = stream.shardMap.append(hash, put.key, put.data);
    return new Struct()
        .with("ShardId", record.shardId())
        .with("SequenceNumber", record.sequenceNumber());
  }

  private static String iteratorAt(Shard shard, long cursor, long millis) {
    return new Token(shard.stream, shard.id, cursor, millis, ITERATOR).encode();
  }

  private static Struct describe(StoredRecord record) {
    return new Struct()
        .with("SequenceNumber", record.sequenceNumber())
        .with("ApproximateArrivalTimestamp", record.arrival())
        .with("Data", record.data())
        .with("PartitionKey", record.partitionKey());
  }

  /** A record to put, checked against the stream's limits. */
  private static final class Put {
    final String key;
    final byte[] data;
    final BigInteger hash;
    final int size;

    Put(Request entry, EmulatedStream stream) {
      key = entry.text("PartitionKey");
      data = entry.bytes("Data");
      hash =
          entry.has("ExplicitHashKey")
              ? entry.hashKey("ExplicitHashKey")
              : EmulatedStream.hash(key);
      size = data.length + key.getBytes(UTF_8).length;
      if (size > stream.maxRecordKib * 1024) {
        throw ApiException.validation(
            "A record of " + size + " bytes exceeds the stream's " + stream.maxRecordKib + " KiB.");
      }
    }
  }
}
