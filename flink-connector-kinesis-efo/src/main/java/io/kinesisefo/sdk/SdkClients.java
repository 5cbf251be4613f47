package io.kinesisefo.sdk;

import static java.util.Objects.requireNonNullElse;

import io.kinesisefo.config.SourceConfig;
import io.kinesisefo.config.aws.AwsOptions;
import io.kinesisefo.kinesis.KinesisFailure;
import io.kinesisefo.sdk.credentials.Credentials;
import io.kinesisefo.sdk.http.Transport;
import java.net.URI;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import org.apache.flink.annotation.Internal;
import org.apache.flink.util.ExceptionUtils;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.client.config.SdkAdvancedAsyncClientOption;
import software.amazon.awssdk.core.client.config.SdkAdvancedClientOption;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.kinesis.KinesisAsyncClient;
import software.amazon.awssdk.services.kinesis.KinesisAsyncClientBuilder;
import software.amazon.awssdk.services.kinesis.model.KinesisException;
import software.amazon.awssdk.services.sts.StsClient;

/**
 * The SDK's clients, with a job's credentials, endpoints, proxy and trust. They share one
 * transport, and are closed with this. The command line borrows them to try what a job would do.
 */
@Internal
public final class SdkClients implements AutoCloseable {

  private final Map<String, KinesisAsyncClient> byRegion = new ConcurrentHashMap<>();
  private final AwsOptions options;

  private final Endpoints endpoints;
  private final Transport transport;
  private final Credentials credentials;

  /** Makes no network call. */
  public SdkClients(SourceConfig config) {
    options = new AwsOptions(config.aws);
    String region = requireNonNullElse(options.get(AwsOptions.REGION), config.streams.region);
    Region stsRegion = Region.of(region.toLowerCase(Locale.ROOT));
    endpoints = new Endpoints(options, stsRegion);
    transport = new Transport(config, options);
    try {
      credentials = new Credentials(options, stsRegion, transport.sts());
    } catch (RuntimeException | Error e) {
      transport.close();
      throw e;
    }
  }

  /**
   * What the source would make of a client's error.
   *
   * @param endpoint where the call went, or null if none could be found for it
   */
  public static KinesisFailure failure(
      String operation, String resource, @Nullable URI endpoint, Throwable error) {
    Attempt attempt = new Attempt(operation, resource);
    attempt.sentTo = endpoint;
    attempt.requestIds =
        ExceptionUtils.findThrowable(error, KinesisException.class)
            .map(KinesisException::requestId)
            .orElse("");
    return SdkFailures.of(attempt, error);
  }

  /** It neither retries nor times out, and its calls can block while they fetch credentials. */
  public KinesisAsyncClient kinesis(String region) {
    return byRegion.computeIfAbsent(region, this::createKinesis);
  }

  /** A new client that signs with the job's credentials. */
  public StsClient sts() {
    return credentials.sts();
  }

  public AwsCredentialsProvider credentials() {
    return credentials.provider();
  }

  public Endpoints endpoints() {
    return endpoints;
  }

  ScheduledExecutorService networkThread() {
    return transport.thread();
  }

  @Override
  public void close() {
    try (transport;
        credentials) {
      byRegion.values().forEach(KinesisAsyncClient::close);
    }
  }

  private KinesisAsyncClient createKinesis(String region) {
    String agent = requireNonNullElse(options.get(AwsOptions.USER_AGENT), AwsOptions.OWN_NAME);
    KinesisAsyncClientBuilder builder =
        KinesisAsyncClient.builder()
            .region(Region.of(region))
            .credentialsProvider(credentials())
            .httpClient(transport.kinesis())
            // A retried subscription would begin at its first position again.
            .overrideConfiguration(
                c ->
                    c.retryStrategy(AwsRetryStrategy.doNotRetry())
                        .addExecutionInterceptor(new Attempt.Tracker())
                        .scheduledExecutorService(transport.thread())
                        .putAdvancedOption(SdkAdvancedClientOption.USER_AGENT_PREFIX, agent))
            // The source's callbacks only enqueue, so they need no pool.
            .asyncConfiguration(
                c ->
                    c.advancedOption(
                        SdkAdvancedAsyncClientOption.FUTURE_COMPLETION_EXECUTOR, Runnable::run));
    Transport.overrideEndpoint(builder, options.uri(AwsOptions.ENDPOINT));
    return builder.build();
  }
}
