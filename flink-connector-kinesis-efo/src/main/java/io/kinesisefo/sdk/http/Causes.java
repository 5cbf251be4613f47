package io.kinesisefo.sdk.http;

import static org.apache.flink.util.ExceptionUtils.findThrowable;

import io.kinesisefo.kinesis.FailureKind;
import java.security.InvalidAlgorithmParameterException;
import java.security.KeyStoreException;
import java.security.cert.CertificateException;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;
import org.apache.flink.annotation.Internal;
import software.amazon.awssdk.awscore.exception.AwsErrorDetails;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.ApiCallTimeoutException;

/**
 * What an error says, whichever service was called. Each test looks down the whole chain of causes,
 * since the SDK wraps them in many ways.
 */
@Internal
public final class Causes {
  /** AWS reports this under the same error code as a wrong secret key. */
  private static final Pattern SKEWED = Pattern.compile("Signature (expired|not yet current)");

  private Causes() {}

  public static Throwable root(Throwable error) {
    Throwable root = error;
    // Causes can form a cycle.
    for (int depth = 0; root.getCause() != null && depth < 20; depth++) {
      root = root.getCause();
    }
    return root;
  }

  public static boolean has(Throwable error, Class<? extends Throwable> type) {
    return findThrowable(error, type).isPresent();
  }

  /** The faults of this machine's setup. */
  public static Optional<FailureKind> kindOfSetup(Throwable error) {
    if (has(error, LinkageError.class)) {
      return Optional.of(FailureKind.CLASS_PATH_CLASH);
    }
    // The last two come from a trust store that is unreadable or empty.
    if (has(error, CertificateException.class)
        || has(error, KeyStoreException.class)
        || has(error, InvalidAlgorithmParameterException.class)) {
      return Optional.of(FailureKind.UNTRUSTED_CERTIFICATE);
    }
    return findThrowable(error, TunnelReply.ProxyRefusal.class)
        .map(
            proxy -> isTransient(proxy.status) ? FailureKind.RETRYABLE : FailureKind.PROXY_REFUSED);
  }

  public static boolean isTransient(int status) {
    return status >= 500 || status == 408 || status == 429;
  }

  public static boolean isTimeout(Throwable error) {
    return has(error, TimeoutException.class) || has(error, ApiCallTimeoutException.class);
  }

  public static boolean isClockSkew(AwsServiceException refusal) {
    return SKEWED.matcher(message(refusal)).find()
        || code(refusal).matches("RequestExpired|RequestTimeTooSkewed|RequestInTheFuture");
  }

  public static String code(AwsServiceException refusal) {
    return Optional.ofNullable(refusal.awsErrorDetails())
        .map(AwsErrorDetails::errorCode)
        .orElse("HTTP " + refusal.statusCode());
  }

  public static String message(AwsServiceException refusal) {
    return Optional.ofNullable(refusal.awsErrorDetails())
        .map(AwsErrorDetails::errorMessage)
        .orElse("no message");
  }
}
