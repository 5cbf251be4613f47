package io.kinesisefo.sdk;

import io.kinesisefo.config.aws.AwsOptions;
import io.kinesisefo.split.Arn;
import java.net.URI;
import java.util.Locale;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.endpoint.AwsClientEndpointProvider;
import software.amazon.awssdk.awscore.endpoint.DualstackEnabledProvider;
import software.amazon.awssdk.awscore.endpoint.FipsEnabledProvider;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.kinesis.endpoints.KinesisEndpointParams;
import software.amazon.awssdk.services.kinesis.endpoints.KinesisEndpointProvider;
import software.amazon.awssdk.services.sts.endpoints.StsEndpointParams;
import software.amazon.awssdk.services.sts.endpoints.StsEndpointProvider;
import software.amazon.awssdk.utils.CompletableFutureUtils;

/**
 * Where the SDK sends each kind of call, by its own rules. The constructor reads the environment
 * and the AWS profile, so no method blocks. One throws if the SDK would refuse the settings.
 */
@Internal
@SuppressWarnings("deprecation") // Older SDKs, which a job may pin, lack the replacements.
public final class Endpoints {
  private final Region stsRegion;
  private final Service kinesis;
  private final Service sts;

  Endpoints(AwsOptions options, Region stsRegion) {
    this.stsRegion = stsRegion;
    ProfileFile profiles = ProfileFile.defaultProfileFile();
    URI stsOption = options.uri(AwsOptions.PROVIDER + AwsOptions.STS_ENDPOINT);
    kinesis = new Service("Kinesis", options.uri(AwsOptions.ENDPOINT), stsRegion, profiles);
    sts = new Service("Sts", stsOption, stsRegion, profiles);
  }

  /** For the calls that list a stream's shards, describe it, or manage its consumers. */
  public URI control(String streamArn) {
    return forStream(streamArn, "control");
  }

  /** For the calls that read records. */
  public URI data(String streamArn) {
    return forStream(streamArn, "data");
  }

  /** For calls without an ARN, unless the credentials name their account. */
  public URI listStreams(String region) {
    return resolve(KinesisEndpointParams.builder().region(Region.of(region)));
  }

  /** For the role that the options name. */
  public URI sts() {
    StsEndpointParams params =
        StsEndpointParams.builder()
            .region(stsRegion)
            .endpoint(sts.url)
            .useFips(sts.fips)
            .useDualStack(sts.dualStack)
            .build();
    return CompletableFutureUtils.joinLikeSync(
            StsEndpointProvider.defaultProvider().resolveEndpoint(params))
        .url();
  }

  private URI forStream(String streamArn, String operationType) {
    return resolve(
        KinesisEndpointParams.builder()
            .region(Region.of(Arn.of(streamArn).region()))
            .streamArn(streamArn)
            .operationType(operationType));
  }

  private URI resolve(KinesisEndpointParams.Builder params) {
    params.endpoint(kinesis.url).useFips(kinesis.fips).useDualStack(kinesis.dualStack);
    return CompletableFutureUtils.joinLikeSync(
            KinesisEndpointProvider.defaultProvider().resolveEndpoint(params.build()))
        .url();
  }

  /** The settings that the SDK's client for one service ends up with. */
  private static final class Service {
    final @Nullable String url;
    final boolean fips;
    final boolean dualStack;

    Service(String name, @Nullable URI option, Region anyRegion, ProfileFile profiles) {
      AwsClientEndpointProvider configured =
          AwsClientEndpointProvider.builder()
              .clientEndpointOverride(option)
              .serviceEndpointOverrideEnvironmentVariable(
                  "AWS_ENDPOINT_URL_" + name.toUpperCase(Locale.ROOT))
              .serviceEndpointOverrideSystemProperty("aws.endpointUrl" + name)
              .serviceProfileProperty(name.toLowerCase(Locale.ROOT))
              .serviceEndpointPrefix(name.toLowerCase(Locale.ROOT))
              .defaultProtocol("https")
              .region(anyRegion)
              .profileFile(() -> profiles)
              .build();
      url = configured.isEndpointOverridden() ? configured.clientEndpoint().toString() : null;
      fips =
          option == null
              && FipsEnabledProvider.builder()
                  .profileFile(() -> profiles)
                  .build()
                  .isFipsEnabled()
                  .orElse(false);
      dualStack =
          option == null
              && DualstackEnabledProvider.builder()
                  .profileFile(() -> profiles)
                  .build()
                  .isDualstackEnabled()
                  .orElse(false);
    }
  }
}
