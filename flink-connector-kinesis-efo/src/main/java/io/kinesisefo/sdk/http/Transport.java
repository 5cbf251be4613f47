package io.kinesisefo.sdk.http;

import io.kinesisefo.config.SourceConfig;
import io.kinesisefo.config.aws.AwsOptions;
import io.kinesisefo.config.aws.ProxyUrl;
import io.kinesisefo.sdk.body.BodyReceiver;
import io.kinesisefo.sdk.body.BodyTap;
import io.kinesisefo.sdk.body.RawBodyHttpClient;
import io.kinesisefo.sdk.body.StreamWindow;
import io.netty.channel.Channel;
import io.netty.handler.codec.http2.Http2FrameCodecBuilder;
import java.net.InetAddress;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import org.apache.flink.annotation.Internal;
import org.apache.flink.util.ExceptionUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import software.amazon.awssdk.awscore.client.builder.AwsClientBuilder;
import software.amazon.awssdk.http.Protocol;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.SdkHttpConfigurationOption;
import software.amazon.awssdk.http.async.SdkAsyncHttpClient;
import software.amazon.awssdk.http.nio.netty.Http2Configuration;
import software.amazon.awssdk.http.nio.netty.NettyNioAsyncHttpClient;
import software.amazon.awssdk.http.nio.netty.ProxyConfiguration;
import software.amazon.awssdk.http.nio.netty.SdkEventLoopGroup;
import software.amazon.awssdk.utils.AttributeMap;

/** All the connections of a reader or the enumerator, and the one network thread that runs them. */
@Internal
public final class Transport implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Transport.class);

  /**
   * Room for the largest reply, so that it comes in one round trip. This holds no memory: a reply
   * is taken as it arrives, and a poll has reserved its size in the byte budget.
   */
  private static final int CALL_WINDOW_BYTES = 16 << 20;

  /** Connections are pooled by what they carry. */
  private enum Pool {
    SUBSCRIPTIONS,
    CALLS,
    HTTP1_CALLS,
    STS;

    boolean isHttp2() {
      return this == SUBSCRIPTIONS || this == CALLS;
    }
  }

  private final AwsOptions options;
  private final Proxies proxies;
  private final long stallTimeoutMillis;
  private final StreamWindow.Allowance allowance;
  private final Map<String, BodyReceiver> unsent = new ConcurrentHashMap<>();
  private final NetworkThread thread;
  private final SdkAsyncHttpClient kinesis;
  private final SdkHttpClient sts;

  public Transport(SourceConfig config, AwsOptions options) {
    this(config, options, InetAddress::getByName);
  }

  Transport(SourceConfig config, AwsOptions options, NetworkThread.Resolver resolver) {
    this.options = options;
    proxies = new Proxies(options, System.getProperties(), System.getenv());
    stallTimeoutMillis = config.stallTimeoutMillis;
    allowance = new StreamWindow.Allowance(config.bufferBytes / 2);
    Pool calls = config.polling && options.prefersHttp1() ? Pool.HTTP1_CALLS : Pool.CALLS;
    thread = new NetworkThread(resolver);
    requireMatchingJars(thread);
    kinesis = new RawBodyHttpClient(newPool(calls), newPool(Pool.SUBSCRIPTIONS), unsent);
    sts = new BlockingHttpClient(newPool(Pool.STS));
  }

  /**
   * Throws if Netty's jars do not match. Within a connection, Netty would only close it. The trial
   * leaves a thread-local behind, which on a thread of Flink's would keep the job's classloader.
   */
  private static void requireMatchingJars(NetworkThread thread) {
    Throwable failure =
        thread
            .submit(() -> Http2FrameCodecBuilder.forClient().build())
            .awaitUninterruptibly()
            .cause();
    if (failure != null) {
      thread.close();
      ExceptionUtils.rethrow(failure);
    }
  }

  /**
   * Points a client at the URL that an option gives, if any. The SDK refuses to combine one with
   * FIPS or dual-stack, which the environment may set for all clients, so the option wins.
   */
  public static void overrideEndpoint(AwsClientBuilder<?, ?> client, @Nullable URI option) {
    if (option != null) {
      client.endpointOverride(option);
      client.fipsEnabled(false);
      client.dualstackEnabled(false);
    }
  }

  public ScheduledExecutorService thread() {
    return thread;
  }

  public SdkAsyncHttpClient kinesis() {
    return kinesis;
  }

  public SdkHttpClient sts() {
    return sts;
  }

  @Override
  public void close() {
    try (thread;
        sts) {
      kinesis.close();
    }
  }

  private ConnectionPool newPool(Pool pool) {
    return new ConnectionPool(host -> netty(pool, host), thread);
  }

  private SdkAsyncHttpClient netty(Pool pool, URI host) {
    ProxyUrl proxy = proxies.forEndpoint(host).orElse(null);
    if (proxy != null) {
      LOG.info("Connecting to {} through the proxy {}.", host.getAuthority(), proxy);
    }
    String peer = proxy == null ? host.getHost() : proxy.host;
    int window = pool == Pool.SUBSCRIPTIONS ? StreamWindow.NARROW_BYTES : CALL_WINDOW_BYTES;
    boolean trustAll = pool != Pool.STS && options.trustsAllCertificates();
    return NettyNioAsyncHttpClient.builder()
        .eventLoopGroup(SdkEventLoopGroup.create(thread, () -> newChannel(pool, peer, proxy)))
        .protocol(pool.isHttp2() ? Protocol.HTTP2 : Protocol.HTTP1_1)
        .proxyConfiguration(proxy == null ? null : forSdk(proxy))
        // Any limit would leave the shards beyond it unread.
        .maxConcurrency(Integer.MAX_VALUE)
        .connectionTimeout(Duration.ofSeconds(10))
        .connectionAcquisitionTimeout(Duration.ofSeconds(60))
        // It would fire under back-pressure too. Feeds watch for stalls themselves.
        .readTimeout(Duration.ZERO)
        // SilenceWatch takes the place of the reaper and of the SDK's pings.
        .useIdleConnectionReaper(false)
        .http2Configuration(
            Http2Configuration.builder()
                .initialWindowSize(window)
                .healthCheckPingPeriod(Duration.ZERO)
                .build())
        .tcpKeepAlive(true)
        .buildWithDefaults(
            AttributeMap.builder()
                .put(SdkHttpConfigurationOption.TRUST_ALL_CERTIFICATES, trustAll)
                .build());
  }

  private Channel newChannel(Pool pool, String peer, @Nullable ProxyUrl proxy) {
    // A poll's window is wide enough from the start.
    StreamWindow.Allowance widening =
        pool == Pool.SUBSCRIPTIONS ? allowance : new StreamWindow.Allowance(0);
    BodyTap tap = pool.isHttp2() ? new BodyTap(unsent, widening) : null;
    Channel channel = new NetworkThread.Connection(peer);
    channel
        .pipeline()
        .addLast(SilenceWatch.create(stallTimeoutMillis, pool.isHttp2()))
        .addLast(new ConnectionSetup(proxy, tap));
    return channel;
  }

  private static ProxyConfiguration forSdk(ProxyUrl proxy) {
    return ProxyConfiguration.builder()
        .useSystemPropertyValues(false)
        .useEnvironmentVariableValues(false)
        .scheme(proxy.scheme)
        .host(proxy.host)
        .port(proxy.port)
        .username(proxy.user)
        .password(proxy.password)
        .build();
  }
}
