package io.kinesisefo.kinesis;

import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.flink.annotation.Internal;
import org.apache.flink.util.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** A failed call or subscription. Its {@link FailureKind} says what the caller can do about it. */
@Internal
public final class KinesisFailure extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** The errors by which AWS owns up to a fault. */
  private static final Pattern FAULT_OF_AWS =
      Pattern.compile("(InternalFailure|KMSInternal|ServiceUnavailable)(Exception)?");

  private final FailureKind kind;
  private final String operation;
  private final String resource;
  private final String type;
  private final @Nullable String detail;
  private final String requestIds;

  /**
   * Creates one of a known kind.
   *
   * @param resource what IAM authorizes the call against
   * @param type the error's name
   */
  public KinesisFailure(
      FailureKind kind,
      String operation,
      String resource,
      String type,
      @Nullable String detail,
      @Nullable Throwable cause) {
    this(kind, operation, resource, type, detail, "", cause);
  }

  private KinesisFailure(
      FailureKind kind,
      String operation,
      String resource,
      String type,
      @Nullable String detail,
      String requestIds,
      @Nullable Throwable cause) {
    super(
        String.format(
            "kinesis:%s on %s failed with %s: %s%s",
            operation,
            resource,
            type,
            Objects.toString(detail, "no message"),
            requestIds.isEmpty() ? "" : " (request id " + requestIds + ")"),
        cause);
    this.kind = kind;
    this.operation = operation;
    this.resource = resource;
    this.type = type;
    this.detail = detail;
    this.requestIds = requestIds;
  }

  /** From an error that the service named. {@code otherwise} is for names that are not known. */
  public static KinesisFailure named(
      String operation,
      String resource,
      String type,
      @Nullable String detail,
      FailureKind otherwise) {
    return new KinesisFailure(
        FailureKind.of(type, otherwise), operation, resource, type, detail, null);
  }

  /** The failure behind a future's error, however that is wrapped. */
  public static Optional<KinesisFailure> in(Throwable error) {
    return ExceptionUtils.findThrowable(error, KinesisFailure.class);
  }

  public FailureKind kind() {
    return kind;
  }

  /** Whether the same request can be expected to work after a wait. */
  public boolean isTransient() {
    return kind.outlook() == FailureKind.Outlook.TRANSIENT;
  }

  public String operation() {
    return operation;
  }

  /** The error's name. */
  public String type() {
    return type;
  }

  /** The same failure, for a caller who knows that waiting will mend it. */
  public KinesisFailure asRetryable() {
    return new KinesisFailure(
        FailureKind.RETRYABLE, operation, resource, type, detail, requestIds, getCause());
  }

  /** The same failure, with the ids that AWS gave its request. */
  public KinesisFailure withRequestIds(String ids) {
    return new KinesisFailure(kind, operation, resource, type, detail, ids, getCause());
  }

  /** What an operator can do if this failure lasts. */
  public String remedy() {
    return FAULT_OF_AWS.matcher(type).matches()
        ? "The fault is AWS's. Look at the AWS Health Dashboard, or give AWS Support the request id."
        : kind.remedy(operation, resource);
  }
}
