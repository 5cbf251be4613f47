package io.kinesisefo.sdk.credentials;

import static io.kinesisefo.kinesis.FailureKind.CLOCK_SKEW;
import static io.kinesisefo.kinesis.FailureKind.CREDENTIALS_REJECTED;
import static io.kinesisefo.kinesis.FailureKind.NO_CREDENTIALS;
import static io.kinesisefo.kinesis.FailureKind.RETRYABLE;
import static io.kinesisefo.kinesis.FailureKind.ROLE_DENIED;
import static io.kinesisefo.sdk.http.Causes.code;
import static io.kinesisefo.sdk.http.Causes.has;
import static io.kinesisefo.sdk.http.Causes.isClockSkew;
import static io.kinesisefo.sdk.http.Causes.isTimeout;
import static io.kinesisefo.sdk.http.Causes.isTransient;
import static io.kinesisefo.sdk.http.Causes.kindOfSetup;
import static io.kinesisefo.sdk.http.Causes.message;
import static io.kinesisefo.sdk.http.Causes.root;
import static org.apache.flink.util.ExceptionUtils.findThrowable;

import io.kinesisefo.kinesis.FailureKind;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.SdkServiceException;

/** A credentials provider's failure. Unmarked, it would look like a failure of the call. */
@Internal
public final class CredentialsFailure extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** The shell gives 126 and 127 for a command that it cannot run. */
  private static final Pattern PROCESS_FAILED =
      Pattern.compile("non-zero exit value \\((?!12[67]\\))");

  public final FailureKind kind;

  CredentialsFailure(FailureKind kind, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.kind = kind;
  }

  /** A provider that fails only with this exception. */
  static AwsCredentialsProvider marking(AwsCredentialsProvider provider) {
    return () -> {
      try {
        return provider.resolveCredentials();
      } catch (RuntimeException e) {
        throw of(e);
      }
    };
  }

  static CredentialsFailure of(RuntimeException error) {
    if (error instanceof CredentialsFailure) {
      return (CredentialsFailure) error;
    }
    // The SDK's outer message often says only what it was trying to do.
    String outer = "" + error.getMessage();
    Throwable root = root(error);
    String message = outer.contains("" + root.getMessage()) ? outer : outer + " (" + root + ")";
    return new CredentialsFailure(kindOf(error), message, error);
  }

  private static FailureKind kindOf(Throwable error) {
    Optional<CredentialsFailure> inner = findThrowable(error, CredentialsFailure.class);
    if (inner.isPresent()) {
      return inner.get().kind; // The credentials that were to assume a role failed.
    }
    Optional<SdkServiceException> refusal = findThrowable(error, SdkServiceException.class);
    if (refusal.isPresent()) {
      return kindOfRefusal(refusal.get());
    }
    boolean badFile =
        has(error, FileSystemException.class) || has(error, FileNotFoundException.class);
    boolean passing =
        (has(error, IOException.class) && !badFile)
            || isTimeout(error)
            || PROCESS_FAILED.matcher("" + root(error).getMessage()).find();
    return kindOfSetup(error).orElse(passing ? RETRYABLE : NO_CREDENTIALS);
  }

  /** A refusal by STS, or by the service of a container or an instance. */
  public static FailureKind kindOfRefusal(SdkServiceException refusal) {
    if (isTransient(refusal.statusCode()) || refusal.isThrottlingException()) {
      return RETRYABLE;
    }
    if (!(refusal instanceof AwsServiceException)) {
      return NO_CREDENTIALS;
    }
    AwsServiceException sts = (AwsServiceException) refusal;
    if (isClockSkew(sts)) {
      return CLOCK_SKEW;
    }
    switch (code(sts)) {
      case "IDPCommunicationError":
        return RETRYABLE;
      case "InvalidIdentityToken":
        // STS also answers so when it cannot reach the token's issuer.
        return message(sts).contains("retrieve verification key")
            ? RETRYABLE
            : CREDENTIALS_REJECTED;
      case "AccessDenied":
        return ROLE_DENIED;
      case "ExpiredToken":
      case "ExpiredTokenException":
      case "IDPRejectedClaim":
      case "InvalidClientTokenId":
      case "SignatureDoesNotMatch":
        return CREDENTIALS_REJECTED;
      default:
        return NO_CREDENTIALS;
    }
  }
}
