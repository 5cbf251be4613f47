package io.kinesisefo.kinesis;

import io.kinesisefo.split.Shard;
import io.kinesisefo.split.StartingPosition;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * The calls that the source makes. None blocks and none retries. Results arrive on any thread, and
 * a failure is a {@link KinesisFailure}.
 */
@Internal
public interface Kinesis extends AutoCloseable {
  /** GetRecords allows five calls a second for each shard. */
  long POLL_PACE_MILLIS = 200;

  /** A page of shards: those not closed before {@code fromMillis}, or all if that is 0. */
  CompletableFuture<Reply<List<Shard>>> listShards(
      String streamArn, long fromMillis, @Nullable String token);

  /** A page of stream ARNs. */
  CompletableFuture<Reply<List<String>>> listStreams(String region, @Nullable String token);

  CompletableFuture<Reply<StreamSummary>> describeStream(String streamArn);

  CompletableFuture<ConsumerSummary> describeConsumer(String streamArn, String nameOrArn);

  CompletableFuture<ConsumerSummary> registerConsumer(String streamArn, String name);

  CompletableFuture<?> deregisterConsumer(String streamArn, String name);

  CompletableFuture<String> shardIterator(String streamArn, String shardId, StartingPosition start);

  CompletableFuture<Reply<Batch>> getRecords(String streamArn, String iterator, int limit);

  /** Subscribes. The body comes raw, so that the reader can account for it in bytes. */
  Subscription subscribe(
      String consumerArn, String shardId, StartingPosition start, Listener listener);

  /**
   * The host that a listing goes to, for messages.
   *
   * @param streamArn the stream whose shards are listed, or null when a region's streams are
   */
  String listingHost(String region, @Nullable String streamArn);

  /** The host that records come from, for messages. */
  default String dataHost(String streamArn) {
    return "Kinesis";
  }

  @Override
  void close();

  /** The reader's end of a subscription. */
  interface Subscription {
    /**
     * Asks for more of the body, once it has opened. What arrives can be ahead of all that has been
     * asked for, by the transport's window.
     */
    void request(long bytes);

    void cancel();

    /** Adds this call's request ids to a failure that the reader found in its body. */
    default KinesisFailure identify(KinesisFailure failure) {
      return failure;
    }
  }

  /** Called on a network thread, which must not block. Calls may still come after a cancel. */
  interface Listener {
    void opened(long serviceMillis);

    /** A piece of the body, cut anywhere. It is only valid during this call. */
    void chunk(ByteBuffer bytes);

    /** The last call. An end without a failure says nothing about the shard's end. */
    void ended(@Nullable KinesisFailure failure);
  }

  /** A result, with the service's time. */
  final class Reply<T> {
    public final T value;

    /** The token of the next page, if there is one. */
    public final @Nullable String token;

    /** From the {@code Date} header, so up to a second early. */
    public final long serviceMillis;

    public Reply(T value, @Nullable String token, long serviceMillis) {
      this.value = value;
      this.token = token;
      this.serviceMillis = serviceMillis;
    }
  }

  /** What DescribeStreamSummary tells. */
  final class StreamSummary {
    public final long createdMillis;
    public final long retentionMillis;

    /** False if the stream places records itself (AUTO), so that one key is in many shards. */
    public final boolean keepsKeyOrder;

    public StreamSummary(long createdMillis, long retentionMillis, boolean keepsKeyOrder) {
      this.keepsKeyOrder = keepsKeyOrder;
      this.createdMillis = createdMillis;
      this.retentionMillis = retentionMillis;
    }
  }

  /** A registered consumer. */
  final class ConsumerSummary {
    public final String arn;

    /** CREATING, ACTIVE or DELETING. */
    public final String status;

    public ConsumerSummary(String arn, String status) {
      this.arn = arn;
      this.status = status;
    }
  }
}
