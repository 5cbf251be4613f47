package io.kinesisefo.sdk;

import static io.kinesisefo.kinesis.FailureKind.BAD_CLIENT_SETUP;
import static io.kinesisefo.kinesis.FailureKind.BAD_REPLY;
import static io.kinesisefo.kinesis.FailureKind.BAD_REQUEST;
import static io.kinesisefo.kinesis.FailureKind.CLASS_PATH_CLASH;
import static io.kinesisefo.kinesis.FailureKind.PROXY_REFUSED;
import static io.kinesisefo.kinesis.FailureKind.RETRYABLE;
import static io.kinesisefo.kinesis.FailureKind.THROTTLED;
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
import io.kinesisefo.kinesis.KinesisFailure;
import io.kinesisefo.sdk.credentials.CredentialsFailure;
import java.io.IOException;
import java.net.URI;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.services.sts.model.StsException;

/**
 * Gives each failure of the SDK its {@link FailureKind}. Trouble that can pass is retryable,
 * whichever service has it. An error that arises before a request is sent is not.
 */
final class SdkFailures {
  private static final Pattern DENIED_RESOURCE =
      Pattern.compile("perform: kinesis:\\w+ on resource: (arn:\\S*\\w)");

  private SdkFailures() {}

  static KinesisFailure of(Attempt attempt, Throwable error) {
    return sort(attempt, error).withRequestIds(attempt.requestIds);
  }

  private static KinesisFailure sort(Attempt attempt, Throwable error) {
    Optional<CredentialsFailure> credentials = findThrowable(error, CredentialsFailure.class);
    if (credentials.isPresent()) {
      CredentialsFailure cause = credentials.get();
      return failure(attempt, cause.kind, "NoCredentials", "" + cause.getMessage(), error);
    }
    Optional<AwsServiceException> refusal = findThrowable(error, AwsServiceException.class);
    if (refusal.isPresent()) {
      return refused(attempt, refusal.get());
    }
    FailureKind kind = kindOfSetup(error).orElseGet(() -> kindByProgress(attempt, error));
    Throwable root = root(error);
    URI host = attempt.sentTo;
    String detail =
        Objects.toString(root.getMessage(), "no message")
            + (host == null ? "" : " (calling " + host.getAuthority() + ")")
            + (kind == CLASS_PATH_CLASH ? ", with " + Versions.describe() : "");
    return failure(attempt, kind, root.getClass().getSimpleName(), detail, error);
  }

  private static KinesisFailure refused(Attempt attempt, AwsServiceException refusal) {
    if (refusal instanceof StsException || isClockSkew(refusal)) {
      FailureKind kind = CredentialsFailure.kindOfRefusal(refusal);
      return failure(attempt, kind, code(refusal), message(refusal), refusal);
    }
    // A call can need several resources, and a denial says which one was missing.
    Matcher denied = DENIED_RESOURCE.matcher(message(refusal));
    return KinesisFailure.named(
        attempt.operation,
        denied.find() ? denied.group(1) : attempt.resource,
        code(refusal),
        message(refusal),
        refusal.isThrottlingException() ? THROTTLED : kindOfStatus(refusal.statusCode()));
  }

  private static FailureKind kindOfStatus(int status) {
    if (status == 407) {
      return PROXY_REFUSED;
    }
    return isTransient(status) ? RETRYABLE : BAD_REQUEST;
  }

  private static FailureKind kindByProgress(Attempt attempt, Throwable error) {
    if (isTimeout(error) || has(error, OutOfMemoryError.class)) {
      return RETRYABLE;
    }
    if (attempt.answered) {
      return BAD_REPLY;
    }
    // Netty refuses to write a header with a line break, as from a badly pasted key.
    boolean unwritable =
        has(error, IllegalArgumentException.class) && !has(error, IOException.class);
    return attempt.sentTo == null || unwritable ? BAD_CLIENT_SETUP : RETRYABLE;
  }

  private static KinesisFailure failure(
      Attempt attempt, FailureKind kind, String type, String detail, Throwable cause) {
    return new KinesisFailure(kind, attempt.operation, attempt.resource, type, detail, cause);
  }
}
