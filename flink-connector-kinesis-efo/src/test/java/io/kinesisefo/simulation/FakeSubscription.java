package io.kinesisefo.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.kinesisefo.kinesis.Kinesis;
import io.kinesisefo.kinesis.KinesisFailure;
import io.kinesisefo.simulation.World.Log;
import io.kinesisefo.simulation.World.Stored;
import io.kinesisefo.split.StartingPosition;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.function.Supplier;
import java.util.zip.CRC32;

/** The service's end of a subscription. It sends real frames, cut anywhere, as demand allows. */
public final class FakeSubscription implements Kinesis.Subscription {

  /** Each is a name's length, the name, type 7, a two-byte length and the value. */
  private static final byte[] HEADERS =
      "\15:message-type\7\0\5event\13:event-type\7\0\25SubscribeToShardEvent".getBytes(UTF_8);

  final String name;

  boolean cancelled;
  int largestFrame;

  /** The records of the frames that have been sent whole. */
  private final List<Stored> sent = new ArrayList<>();

  private final Timeline time;
  private final World world;
  private final FakeKinesis kinesis;
  private Log log;
  private final Kinesis.Listener listener;
  private final Timeline.Lane wire;
  private ByteBuffer frame = ByteBuffer.allocate(0);
  private List<Stored> inFrame = List.of();
  private boolean sending;
  private boolean heartbeatDue;
  private boolean lastFrame;
  private int next;
  private long demand;

  FakeSubscription(
      Timeline time, World world, FakeKinesis kinesis, String name, Kinesis.Listener listener) {
    this.time = time;
    this.world = world;
    this.kinesis = kinesis;
    this.name = name;
    this.listener = listener;
    // It stays open after a cancel, so callbacks come late.
    this.wire = time.new Lane();
  }

  void open(String consumerArn, StartingPosition start, Supplier<Log> shard) {
    if (fault(1)) {
      return;
    }
    try {
      log = shard.get();
      FakeKinesis.refuseIf(
          !consumerArn.equals(log.stream.consumerArn), "ResourceNotFoundException");
      boolean freed =
          world.unknowns.cancelFreesShard && log.subscription != null && log.subscription.cancelled;
      FakeKinesis.refuseIf(
          (time.now - log.subscribedAt < 5000 && !freed) || fault(8), "ResourceInUseException");
    } catch (KinesisFailure e) {
      wire.post(() -> listener.ended(e));
      return;
    }
    if (log.subscription != null) {
      log.subscription.end(FakeKinesis.failure("ResourceInUseException"));
    }
    log.subscription = this;
    log.subscribedAt = time.now;
    next = log.indexOf(start);
    sending = !cancelled;
    demand = time.between(0, world.mostBytesInChunk); // The transport's window.
    long date = world.date();
    wire.post(() -> listener.opened(date));
    time.after(world.stormy ? time.between(3_000, 60_000) : 300_000, () -> end(null));
    time.after(time.between(0, 5000), this::heartbeat);
  }

  @Override
  public void request(long bytes) {
    demand += bytes;
    pump();
  }

  @Override
  public void cancel() {
    cancelled = true;
    sending = false;
  }

  long unemittedBytes() {
    // What comes before an emitted record has been emitted too, or skipped.
    for (int i = sent.size() - 1; i >= 0; i--) {
      if (sent.get(i).items.stream().anyMatch(item -> item.emittedBy != null)) {
        sent.subList(0, i + 1).clear();
        break;
      }
    }
    return sent.stream().mapToLong(record -> json(record).length()).sum();
  }

  void pump() {
    if (sending && log.stream.deleted) {
      end(FakeKinesis.failure("ResourceNotFoundException"));
    }
    while (sending && demand > 0 && (frame.hasRemaining() || nextFrame())) {
      int length = Math.min(frame.remaining(), time.between(1, 2 * world.mostBytesInChunk));
      byte[] chunk = new byte[Math.min(length, world.mostBytesInChunk)];
      frame.get(chunk);
      demand -= chunk.length;
      if (fault(1) && time.chance(50)) {
        breakDown(chunk);
      }
      wire.post(() -> listener.chunk(ByteBuffer.wrap(chunk)));
      if (!frame.hasRemaining()) {
        sent.addAll(inFrame);
        Timeline.runIf(lastFrame, () -> end(null));
      }
    }
  }

  private void breakDown(byte[] chunk) {
    if (time.chance(40)) {
      chunk[time.random.nextInt(chunk.length)] ^= 1;
    } else if (time.chance(20)) {
      sending = false; // Silence.
    } else {
      KinesisFailure cause = time.chance(50) ? null : FakeKinesis.failure("ConnectionReset");
      time.after(0, () -> end(cause));
      demand = 0;
    }
  }

  private boolean nextFrame() {
    next = Math.max(next, world.trimmed(log).trimmed);
    if (next == log.records.size() && log.isOpen() && !heartbeatDue) {
      return false;
    }
    long wait = world.quotas.millisUntilEvent(log, time.now);
    if (wait > 0) {
      time.after(wait, this::pump);
      return false;
    }
    heartbeatDue = false;
    int from = next;
    next = Math.min(log.records.size(), from + kinesis.recordsInBatch());
    inFrame = List.copyOf(log.records.subList(from, next));
    world.quotas.sent(log, inFrame.size(), time.now);
    // The end comes with the last records, or in an event of its own.
    lastFrame = next == log.records.size() && !log.isOpen() && (from == next || time.chance(60));
    StringBuilder json = new StringBuilder("{\"Records\":[");
    json.append(inFrame.stream().map(FakeSubscription::json).collect(joining(",")));
    json.append("],\"MillisBehindLatest\":").append(kinesis.lag(log, from, next));
    if (!lastFrame) {
      json.append(",\"ContinuationSequenceNumber\":\"").append(continuation()).append('"');
    } else if (!fault(10) && !world.unknowns.neverNamesChildren) {
      json.append(",\"ChildShards\":[");
      json.append(log.children.stream().map(FakeSubscription::json).collect(joining(",")));
      json.append(']');
    }
    frame = frame(json.append('}').toString().getBytes(UTF_8));
    largestFrame = Math.max(largestFrame, frame.remaining());
    return true;
  }

  private String continuation() {
    if (!inFrame.isEmpty()) {
      return inFrame.get(inFrame.size() - 1).sequenceNumber();
    }
    if (world.unknowns.zeroContinuations && next == log.records.size()) {
      return "0";
    }
    String number =
        world
            .nextNumber()
            .substring(world.unknowns.continuationsSortLow ? 1 : 0)
            .replaceFirst("^0+", "");
    log.numbers.put(number, next);
    return number;
  }

  private void heartbeat() {
    if (sending) {
      heartbeatDue = true;
      time.after(5000, this::heartbeat);
      pump();
    }
  }

  private void end(KinesisFailure cause) {
    if (sending) {
      sending = false;
      wire.post(() -> listener.ended(cause));
    }
  }

  private boolean fault(int percent) {
    return world.stormy && time.chance(percent);
  }

  private static ByteBuffer frame(byte[] payload) {
    ByteBuffer frame = ByteBuffer.allocate(16 + HEADERS.length + payload.length);
    putCrc(frame.putInt(frame.capacity()).putInt(HEADERS.length));
    putCrc(frame.put(HEADERS).put(payload));
    return frame.flip();
  }

  private static void putCrc(ByteBuffer frame) {
    CRC32 crc = new CRC32();
    crc.update(frame.array(), 0, frame.position());
    frame.putInt((int) crc.getValue());
  }

  private static String json(Stored record) {
    return ("{\"SequenceNumber\":\"" + record.sequenceNumber())
        + ("\",\"ApproximateArrivalTimestamp\":" + BigDecimal.valueOf(record.arrivalMillis(), 3))
        + (",\"Data\":\"" + Base64.getEncoder().encodeToString(record.data()) + "\"}");
  }

  private static String json(Log child) {
    double start = child.shard.hashStart() * 0x1p128;
    double end = start + child.shard.hashShare() * 0x1p128;
    return ("{\"ShardId\":\"" + child.shard.id() + "\",\"ParentShards\":[\"")
        + (String.join("\",\"", child.shard.parents()) + "\"],\"HashKeyRange\":{")
        + ("\"StartingHashKey\":\"" + new BigDecimal(start).toBigInteger() + "\",")
        + ("\"EndingHashKey\":\"" + new BigDecimal(end).toBigInteger() + "\"}}");
  }
}
