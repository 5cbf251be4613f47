package io.kinesisefo.sdk.credentials;

import static java.util.Objects.requireNonNullElse;

import io.kinesisefo.config.aws.AwsOptions;
import io.kinesisefo.sdk.http.Transport;
import java.net.URI;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AnonymousCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.regions.providers.DefaultAwsRegionProviderChain;
import software.amazon.awssdk.services.sts.StsClient;
import software.amazon.awssdk.services.sts.StsClientBuilder;
import software.amazon.awssdk.services.sts.auth.StsAssumeRoleCredentialsProvider;
import software.amazon.awssdk.services.sts.auth.StsWebIdentityTokenFileCredentialsProvider;

/**
 * STS at one endpoint, reached through the source's own transport and so through its proxy. What
 * this makes has no thread or connection of its own, and need not be closed.
 */
final class Sts {
  private final SdkHttpClient http;
  private final Region region;
  private final @Nullable URI endpoint;

  Sts(SdkHttpClient http, Region region, @Nullable URI endpoint) {
    this.http = http;
    this.region = region;
    this.endpoint = endpoint;
  }

  /**
   * Where the SDK would call STS for a profile or the default chain. It may ask the instance for
   * its region, which blocks.
   */
  static Sts ofEnvironment(SdkHttpClient http, @Nullable String profileRegion) {
    try {
      Region region =
          profileRegion == null
              ? new DefaultAwsRegionProviderChain().getRegion()
              : Region.of(profileRegion);
      return new Sts(http, region, null);
    } catch (SdkClientException noRegion) {
      return new Sts(http, Region.AWS_GLOBAL, null);
    }
  }

  /** The same, unless another endpoint is given. */
  Sts at(@Nullable URI otherEndpoint) {
    return otherEndpoint == null ? this : new Sts(http, region, otherEndpoint);
  }

  StsClient client(AwsCredentialsProvider caller) {
    StsClientBuilder builder =
        StsClient.builder()
            .region(region)
            .credentialsProvider(CredentialsFailure.marking(caller))
            .httpClient(http);
    Transport.overrideEndpoint(builder, endpoint);
    return builder.build();
  }

  AwsCredentialsProvider assumeRole(
      AwsCredentialsProvider caller,
      String roleArn,
      @Nullable String session,
      @Nullable String externalId) {
    return StsAssumeRoleCredentialsProvider.builder()
        .stsClient(client(caller))
        .refreshRequest(
            request ->
                request
                    .roleArn(roleArn)
                    .roleSessionName(requireNonNullElse(session, AwsOptions.OWN_NAME))
                    .externalId(externalId))
        .build();
  }

  /** What is null comes from the environment, as on EKS. */
  AwsCredentialsProvider webIdentity(
      @Nullable String roleArn, @Nullable String session, @Nullable String tokenFile) {
    return StsWebIdentityTokenFileCredentialsProvider.builder()
        .stsClient(client(AnonymousCredentialsProvider.create()))
        .roleArn(roleArn)
        .roleSessionName(session)
        .webIdentityTokenFile(tokenFile == null ? null : Path.of(tokenFile))
        .build();
  }
}
