package io.kinesisefo.bench;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.kinesisefo.KinesisEfoOptions.ReaderType;
import io.netty.channel.EventLoopGroup;
import java.net.URI;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.core.client.config.SdkAdvancedAsyncClientOption;
import software.amazon.awssdk.http.Protocol;
import software.amazon.awssdk.http.nio.netty.Http2Configuration;
import software.amazon.awssdk.http.nio.netty.NettyNioAsyncHttpClient;
import software.amazon.awssdk.http.nio.netty.SdkEventLoopGroup;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.kinesis.KinesisAsyncClient;
import software.amazon.awssdk.services.kinesis.model.Shard;
import software.amazon.awssdk.services.kinesis.model.ShardIteratorType;
import software.amazon.awssdk.services.kinesis.model.SubscribeToShardResponseHandler;

/**
 * The transport's floor: fetches a stream through the SDK, Netty and TLS on one thread, and throws
 * the bytes away. It uses none of the connector's code, so a change there cannot move it.
 */
final class Floor {
  private static final int WINDOW_BYTES = 16 << 20;

  /** AWS's limit of 2 MiB a second. */
  private static final int BYTES_PER_MILLI = (2 << 20) / 1000;

  private final String streamArn;
  private final EventLoopGroup thread;
  private final DiscardingHttpClient http;
  private final KinesisAsyncClient kinesis;
  private volatile boolean stopped;

  Floor(URI endpoint, String streamArn) {
    this.streamArn = streamArn;
    SdkEventLoopGroup loop = SdkEventLoopGroup.builder().numberOfThreads(1).build();
    thread = loop.eventLoopGroup();
    http =
        new DiscardingHttpClient(
            NettyNioAsyncHttpClient.builder()
                .eventLoopGroup(loop)
                .protocol(Protocol.HTTP2)
                .maxConcurrency(Integer.MAX_VALUE)
                .readTimeout(Duration.ZERO)
                .useIdleConnectionReaper(false)
                .http2Configuration(
                    Http2Configuration.builder()
                        .initialWindowSize(WINDOW_BYTES)
                        .healthCheckPingPeriod(Duration.ZERO)
                        .build())
                .build());
    kinesis =
        KinesisAsyncClient.builder()
            .region(Region.US_EAST_1)
            .endpointOverride(endpoint)
            .credentialsProvider(
                StaticCredentialsProvider.create(AwsBasicCredentials.create("dummy", "dummy")))
            .httpClient(http)
            .asyncConfiguration(
                c ->
                    c.advancedOption(
                        SdkAdvancedAsyncClientOption.FUTURE_COMPLETION_EXECUTOR, Runnable::run))
            .build();
  }

  /** Starts one shard after the other, so that they share connections as far as they may. */
  void start(ReaderType type) {
    String consumerArn =
        kinesis
            .describeStreamConsumer(r -> r.streamARN(streamArn).consumerName(Sources.CONSUMER))
            .join()
            .consumerDescription()
            .consumerARN();
    for (Shard shard : kinesis.listShards(r -> r.streamARN(streamArn)).join().shards()) {
      if (type == ReaderType.EFO) {
        subscribe(consumerArn, shard.shardId());
      } else {
        poll(
            kinesis
                .getShardIterator(
                    r ->
                        r.streamARN(streamArn)
                            .shardId(shard.shardId())
                            .shardIteratorType(ShardIteratorType.TRIM_HORIZON))
                .join()
                .shardIterator());
      }
    }
  }

  /** Returns once its thread, and so its connections, are gone. */
  void stop() {
    stopped = true;
    thread.shutdownGracefully(0, 0, MILLISECONDS).awaitUninterruptibly();
  }

  private void subscribe(String consumerArn, String shardId) {
    CompletableFuture<?> answered = http.nextAnswer();
    exitIfItFails(
        kinesis.subscribeToShard(
            r ->
                r.consumerARN(consumerArn)
                    .shardId(shardId)
                    .startingPosition(p -> p.type(ShardIteratorType.TRIM_HORIZON)),
            SubscribeToShardResponseHandler.builder().subscriber(event -> {}).build()));
    answered.join();
  }

  /** Polls for as many records as a call gives, and pauses so that no call is refused. */
  @SuppressWarnings("FutureReturnValueIgnored") // The next poll reports its own failure.
  private void poll(String iterator) {

    exitIfItFails(
        kinesis
            .getRecords(r -> r.streamARN(streamArn).shardIterator(iterator))
            .thenAccept(
                reply -> {
                  long bytes = http.payloadBytes(reply.sdkHttpResponse());

                  long pause = Math.max(200, bytes / BYTES_PER_MILLI);
                  thread.schedule(() -> poll(reply.nextShardIterator()), pause, MILLISECONDS);
                }));
  }

  /** A floor that had lost some of its shards would look cheaper than it is. */
  private void exitIfItFails(CompletableFuture<?> call) {
    call.exceptionally(
        error -> {
          if (!stopped) {
            ReaderMain.fail(error);
          }
          return null;
        });
  }
}
