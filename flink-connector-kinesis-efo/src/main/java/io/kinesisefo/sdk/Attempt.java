package io.kinesisefo.sdk;

import static java.util.stream.Collectors.joining;

import io.kinesisefo.sdk.body.RawBodyHttpClient;
import java.net.URI;
import java.nio.ByteBuffer;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.reactivestreams.Subscriber;
import software.amazon.awssdk.awscore.AwsRequestOverrideConfiguration;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttribute;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.services.kinesis.model.SubscribeToShardRequest;
import software.amazon.awssdk.utils.async.DelegatingSubscriber;

/**
 * One call, and how far it got. The SDK throws the same exceptions for a request that it would not
 * send, one that got no answer, and a reply that it cannot read, but only the second can pass.
 */
final class Attempt {
  /** The SDK refuses a second attribute of one name, and jobs can share its classes. */
  private static final ExecutionAttribute<Attempt> KEY =
      new ExecutionAttribute<>(
          Attempt.class.getName() + "@" + System.identityHashCode(Attempt.class));

  final String operation;

  /** What IAM authorizes the call against. */
  final String resource;

  /** Null until the SDK has signed the request and hands it to the transport. */
  volatile @Nullable URI sentTo;

  /** What AWS calls this request, for its support. Empty until a reply has begun. */
  volatile String requestIds = "";

  /** True once all of a successful reply has arrived. */
  volatile boolean answered;

  Attempt(String operation, String resource) {
    this.operation = operation;
    this.resource = resource;
  }

  /** A request with these overrides reports its progress here. */
  AwsRequestOverrideConfiguration.Builder overrides() {
    return AwsRequestOverrideConfiguration.builder().putExecutionAttribute(KEY, this);
  }

  /** Notes the progress of a client's requests. */
  static final class Tracker implements ExecutionInterceptor {
    @Override
    public void beforeTransmission(
        Context.BeforeTransmission context, ExecutionAttributes attributes) {
      Attempt attempt = attributes.getAttribute(KEY);
      if (attempt != null) {
        attempt.sentTo = context.httpRequest().getUri();
      }
    }

    @Override
    public void afterTransmission(
        Context.AfterTransmission context, ExecutionAttributes attributes) {
      Attempt attempt = attributes.getAttribute(KEY);
      if (attempt != null) {
        attempt.requestIds =
            RawBodyHttpClient.REQUEST_ID_HEADERS.stream()
                .flatMap(name -> context.httpResponse().firstMatchingHeader(name).stream())
                .collect(joining(", "));
      }
    }

    @Override
    public Optional<Publisher<ByteBuffer>> modifyAsyncHttpResponseContent(
        Context.ModifyHttpResponse context, ExecutionAttributes attributes) {
      Attempt attempt = attributes.getAttribute(KEY);
      // The body that the SDK sees of a subscription is an empty stand-in.
      if (attempt == null
          || !context.httpResponse().isSuccessful()
          || context.request() instanceof SubscribeToShardRequest) {
        return context.responsePublisher();
      }
      return context
          .responsePublisher()
          .map(body -> reader -> body.subscribe(new EndOfReply(reader, attempt)));
    }
  }

  private static final class EndOfReply extends DelegatingSubscriber<ByteBuffer, ByteBuffer> {
    private final Attempt attempt;

    EndOfReply(Subscriber<? super ByteBuffer> reader, Attempt attempt) {
      super(reader);
      this.attempt = attempt;
    }

    @Override
    public void onNext(ByteBuffer bytes) {
      subscriber.onNext(bytes);
    }

    @Override
    public void onComplete() {
      attempt.answered = true;
      super.onComplete();
    }
  }
}
