package io.kinesisefo.sdk.credentials;

import static java.util.stream.Collectors.joining;

import io.kinesisefo.kinesis.FailureKind;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.flink.util.ExceptionUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.InstanceProfileCredentialsProvider;
import software.amazon.awssdk.core.exception.SdkServiceException;

/**
 * Tries sources of credentials in order, and keeps to the first that has any. The SDK's own chain
 * drops the causes of failures, and moves on from a source that is only busy, so that a job would
 * fail or take another identity. This one stops at a source whose trouble can pass.
 */
final class DefaultChain implements AwsCredentialsProvider {
  private static final Logger LOG = LoggerFactory.getLogger(DefaultChain.class);

  /** By their names in messages. */
  private final Map<String, AwsCredentialsProvider> sources = new LinkedHashMap<>();

  private volatile @Nullable AwsCredentialsProvider chosen;

  DefaultChain then(String name, AwsCredentialsProvider source) {
    sources.put(name, source);
    return this;
  }

  @Override
  public AwsCredentials resolveCredentials() {
    AwsCredentialsProvider known = chosen;
    return known == null ? choose() : known.resolveCredentials();
  }

  private AwsCredentials choose() {
    Map<String, CredentialsFailure> failures = new LinkedHashMap<>();
    for (Map.Entry<String, AwsCredentialsProvider> source : sources.entrySet()) {
      String name = source.getKey();
      try {
        AwsCredentials credentials = source.getValue().resolveCredentials();
        chosen = source.getValue();
        LOG.info("Taking credentials from {}.", name);
        failures.forEach(DefaultChain::warnIfRefused);
        return credentials;
      } catch (RuntimeException e) {
        CredentialsFailure failure = CredentialsFailure.of(e);
        if (failure.kind == FailureKind.RETRYABLE && !isOffEc2(source.getValue(), e)) {
          throw new CredentialsFailure(failure.kind, name + ": " + failure.getMessage(), e);
        }
        failures.put(name, failure);
      }
    }
    throw noneHadAny(failures);
  }

  /** Nothing tells whether there is an instance's service, except that it answers. */
  private static boolean isOffEc2(AwsCredentialsProvider source, RuntimeException error) {
    return source instanceof InstanceProfileCredentialsProvider
        && ExceptionUtils.findThrowable(error, SdkServiceException.class).isEmpty();
  }

  private static boolean isRefusal(CredentialsFailure failure) {
    return failure.kind != FailureKind.NO_CREDENTIALS && failure.kind != FailureKind.RETRYABLE;
  }

  private static void warnIfRefused(String name, CredentialsFailure failure) {
    if (isRefusal(failure)) {
      LOG.warn("Passed over the credentials from {}: {}", name, failure.getMessage());
    }
  }

  /** A refusal comes from the source that was meant, so it is reported alone. */
  private static CredentialsFailure noneHadAny(Map<String, CredentialsFailure> failures) {
    String all =
        failures.entrySet().stream()
            .map(source -> "[" + source.getKey() + ": " + source.getValue().getMessage() + "]")
            .collect(joining(" ", "The default chain found no credentials. ", ""));
    return failures.values().stream()
        .filter(DefaultChain::isRefusal)
        .findFirst()
        .orElseGet(() -> new CredentialsFailure(FailureKind.NO_CREDENTIALS, all, null));
  }
}
