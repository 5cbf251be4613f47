package io.kinesisefo.sdk.credentials;

import static org.apache.flink.util.Preconditions.checkArgument;

import io.kinesisefo.config.aws.AwsOptions;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Properties;
import org.apache.flink.annotation.Internal;
import org.apache.flink.util.IOUtils;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.ContainerCredentialsProvider;
import software.amazon.awssdk.auth.credentials.EnvironmentVariableCredentialsProvider;
import software.amazon.awssdk.auth.credentials.InstanceProfileCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.auth.credentials.SystemPropertyCredentialsProvider;
import software.amazon.awssdk.core.SdkSystemSetting;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.profiles.ProfileFileSupplier;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.sts.StsClient;
import software.amazon.awssdk.utils.Lazy;

/**
 * Builds the provider that the options describe, and owns all that it needs. The SDK's providers
 * start no thread: they refresh on the call thread, ahead of expiry.
 */
@Internal
public final class Credentials implements AutoCloseable {
  private final Deque<AutoCloseable> owned = new ArrayDeque<>();
  private final AwsOptions options;
  private final Region stsRegion;
  private final SdkHttpClient stsHttp;
  private final AwsCredentialsProvider provider;

  public Credentials(AwsOptions options, Region stsRegion, SdkHttpClient stsHttp) {
    this.options = options;
    this.stsRegion = stsRegion;
    this.stsHttp = stsHttp;
    try {
      provider = create(AwsOptions.PROVIDER, new Sts(stsHttp, stsRegion, null));
    } catch (RuntimeException | Error e) {
      close();
      throw e;
    }
  }

  /** It fails only with a {@link CredentialsFailure}. */
  public AwsCredentialsProvider provider() {
    return CredentialsFailure.marking(provider);
  }

  /** A new client that signs with these credentials. */
  public StsClient sts() {
    return new Sts(stsHttp, stsRegion, options.uri(AwsOptions.PROVIDER + AwsOptions.STS_ENDPOINT))
        .client(provider);
  }

  @Override
  public void close() {
    IOUtils.closeAllQuietly(owned);
  }

  /** A role's STS endpoint also serves the providers below it, unless they name their own. */
  private AwsCredentialsProvider create(String prefix, Sts outerSts) {
    switch (options.provider(prefix)) {
      case BASIC:
        return StaticCredentialsProvider.create(
            AwsBasicCredentials.create(
                options.require(prefix, AwsOptions.KEY_ID),
                options.require(prefix, AwsOptions.SECRET_KEY)));
      case ENV_VAR:
        return EnvironmentVariableCredentialsProvider.create();
      case SYS_PROP:
        return SystemPropertyCredentialsProvider.create();
      case PROFILE:
        return profile(prefix);
      case ASSUME_ROLE:
        Sts sts = outerSts.at(options.uri(prefix + AwsOptions.STS_ENDPOINT));
        return sts.assumeRole(
            create(prefix + AwsOptions.SOURCE_PROVIDER, sts),
            options.require(prefix, AwsOptions.ROLE_ARN),
            options.get(prefix + AwsOptions.SESSION_NAME),
            options.get(prefix + AwsOptions.EXTERNAL_ID));
      case WEB_IDENTITY_TOKEN:
        return outerSts
            .at(options.uri(prefix + AwsOptions.STS_ENDPOINT))
            .webIdentity(
                options.get(prefix + AwsOptions.ROLE_ARN),
                options.get(prefix + AwsOptions.SESSION_NAME),
                options.get(prefix + AwsOptions.TOKEN_FILE));
      case CUSTOM:
        Properties properties = options.toProperties();
        properties.putIfAbsent(AwsOptions.REGION, stsRegion.id());
        String name = options.require(prefix, AwsOptions.CUSTOM_CLASS);
        return CustomProvider.adapt(
            own(CustomProvider.instantiate(prefix + AwsOptions.CUSTOM_CLASS, name, properties)));
      default:
        return defaultChain();
    }
  }

  /** The sources of the SDK's default chain, in its order. */
  private AwsCredentialsProvider defaultChain() {
    DefaultChain chain =
        new DefaultChain()
            .then("system properties", SystemPropertyCredentialsProvider.create())
            .then("the environment", EnvironmentVariableCredentialsProvider.create());
    if (SdkSystemSetting.AWS_WEB_IDENTITY_TOKEN_FILE.getStringValue().isPresent()) {
      // Finding the region can block, so it is left to the call thread.
      Lazy<AwsCredentialsProvider> role =
          new Lazy<>(() -> Sts.ofEnvironment(stsHttp, null).webIdentity(null, null, null));
      chain.then("the web identity token", () -> role.getValue().resolveCredentials());
    }
    Lazy<ProfileFileSupplier> files = new Lazy<>(ProfileFileSupplier::defaultSupplier);
    return chain
        .then(
            "the AWS profile",
            own(new ProfileCredentials(() -> files.getValue().get(), null, stsHttp)))
        .then("the container's role", own(ContainerCredentialsProvider.builder().build()))
        .then("the instance's role", own(InstanceProfileCredentialsProvider.builder().build()));
  }

  private AwsCredentialsProvider profile(String prefix) {
    String path = options.get(prefix + AwsOptions.PROFILE_PATH);
    // The SDK would take a missing file for an empty one.
    checkArgument(
        path == null || Files.isReadable(Path.of(path)),
        "Cannot read %s, which option %s names. It must be on the JobManager and every TaskManager.",
        path,
        prefix + AwsOptions.PROFILE_PATH);
    ProfileFileSupplier files =
        path == null
            ? ProfileFileSupplier.defaultSupplier()
            : ProfileFileSupplier.reloadWhenModified(Path.of(path), ProfileFile.Type.CREDENTIALS);
    return own(
        new ProfileCredentials(files, options.get(prefix + AwsOptions.PROFILE_NAME), stsHttp));
  }

  private <T> T own(T resource) {
    if (resource instanceof AutoCloseable) {
      owned.push((AutoCloseable) resource);
    }
    return resource;
  }
}
