package io.kinesisefo.sdk.credentials;

import static org.apache.flink.util.Preconditions.checkArgument;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProviderChain;
import software.amazon.awssdk.auth.credentials.ContainerCredentialsProvider;
import software.amazon.awssdk.auth.credentials.EnvironmentVariableCredentialsProvider;
import software.amazon.awssdk.auth.credentials.InstanceProfileCredentialsProvider;
import software.amazon.awssdk.auth.credentials.ProfileCredentialsProvider;
import software.amazon.awssdk.auth.credentials.SystemPropertyCredentialsProvider;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.profiles.Profile;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.profiles.ProfileFileSystemSetting;

/**
 * A profile's credentials, which follow changes to its file. The SDK would assume a profile's role
 * with an STS client that cannot be given a proxy, so roles are assumed here. Every other kind of
 * profile is left to the SDK.
 */
final class ProfileCredentials implements AwsCredentialsProvider, AutoCloseable {
  private final Supplier<ProfileFile> files;
  private final String name;
  private final SdkHttpClient http;

  /** A profile of IAM Identity Center has a client to close. */
  private final List<AutoCloseable> owned = new ArrayList<>();

  private @Nullable ProfileFile current;
  private @Nullable AwsCredentialsProvider provider;

  /** Without a name, the environment chooses the profile. */
  ProfileCredentials(Supplier<ProfileFile> files, @Nullable String name, SdkHttpClient http) {
    this.files = files;
    this.name = name == null ? ProfileFileSystemSetting.AWS_PROFILE.getStringValueOrThrow() : name;
    this.http = http;
  }

  @Override
  public AwsCredentials resolveCredentials() {
    return currentProvider().resolveCredentials();
  }

  @Override
  public synchronized void close() {
    IOUtils.closeAllQuietly(owned);
    owned.clear();
  }

  private synchronized AwsCredentialsProvider currentProvider() {
    ProfileFile latest = files.get();
    if (provider == null || !latest.equals(current)) {
      close();
      provider = create(latest, name, new LinkedHashSet<>());
      current = latest;
    }
    return provider;
  }

  private AwsCredentialsProvider create(ProfileFile file, String profile, Set<String> visited) {
    checkArgument(visited.add(profile), "The source_profile of %s forms a cycle.", visited);
    Map<String, String> keys = file.profile(profile).map(Profile::properties).orElse(Map.of());
    String role = keys.get("role_arn");
    String session = keys.get("role_session_name");
    String token = keys.get("web_identity_token_file");
    String parent = keys.get("source_profile");
    String source = keys.get("credential_source");
    if (role != null && token != null) {
      return Sts.ofEnvironment(http, null).webIdentity(role, session, token);
    }
    boolean sso = keys.keySet().stream().anyMatch(key -> key.startsWith("sso_"));
    if (role == null || sso || (parent == null) == (source == null)) {
      ProfileCredentialsProvider plain =
          ProfileCredentialsProvider.builder().profileFile(file).profileName(profile).build();
      owned.add(plain);
      return plain;
    }
    AwsCredentialsProvider caller =
        parent == null ? named("" + source, file, profile) : create(file, parent, visited);
    return Sts.ofEnvironment(http, keys.get("region"))
        .assumeRole(caller, role, session, keys.get("external_id"));
  }

  private static AwsCredentialsProvider named(String source, ProfileFile file, String profile) {
    switch (source.toLowerCase(Locale.ROOT)) {
      case "environment":
        return AwsCredentialsProviderChain.of(
            SystemPropertyCredentialsProvider.create(),
            EnvironmentVariableCredentialsProvider.create());
      case "ecscontainer":
        return ContainerCredentialsProvider.builder().build();
      case "ec2instancemetadata":
        return InstanceProfileCredentialsProvider.builder()
            .profileFile(file)
            .profileName(profile)
            .build();
      default:
        throw new IllegalArgumentException(
            "The credential_source of profile "
                + profile
                + " must be Environment, EcsContainer or Ec2InstanceMetadata.");
    }
  }
}
