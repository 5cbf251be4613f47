package io.kinesisefo.kinesis;

import io.kinesisefo.kinesis.FailureRules.Backoff;
import io.kinesisefo.kinesis.Kinesis.Reply;
import io.kinesisefo.loop.Loop;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.flink.annotation.Internal;
import org.apache.flink.util.FlinkRuntimeException;
import org.jspecify.annotations.Nullable;

/**
 * The calls and timers of one state machine. Their callbacks run on the thread that owns the loop,
 * and not at all after {@link #cancel}, so a late answer cannot reach a machine that has moved on.
 */
@Internal
public final class Calls {
  private static final long FIRST_PAUSE_MILLIS = 250;

  private final Loop loop;
  private final FailureRules rules;
  private final Object subject;
  private int generation;
  private boolean listed;
  private @Nullable KinesisFailure lastFailure;

  Calls(Loop loop, FailureRules rules, Object subject) {
    this.loop = loop;
    this.rules = rules;
    this.subject = subject;
  }

  /** Forgets everything under way. New calls may follow. */
  public void cancel() {
    generation++;
  }

  public void after(long delayMillis, Runnable task) {
    int issued = generation;
    loop.schedule(delayMillis, () -> runIfCurrent(issued, task));
  }

  /** Fails the job unless a page of a listing comes within {@code source.startup.timeout}. */
  public void requireListingFrom(Supplier<String> host) {
    after(
        rules.startupTimeoutMillis(),
        () -> {
          if (!listed) {
            String missing = "No listing came from " + host.get();
            throw new FlinkRuntimeException(
                rules.startupTimedOut(subject, missing, lastFailure), lastFailure);
          }
        });
  }

  /** Waits for a single attempt. */
  @SuppressWarnings("FutureReturnValueIgnored") // The callback only enqueues.
  public <T> void once(
      CompletableFuture<T> call, Consumer<T> onReply, Consumer<KinesisFailure> onFailure) {
    int issued = generation;
    call.whenComplete(
        (value, error) -> {
          Runnable task =
              () -> {
                if (error == null) {
                  onReply.accept(value);
                } else {
                  lastFailure = unwrap(error);
                  onFailure.accept(lastFailure);
                }
              };
          loop.execute(() -> runIfCurrent(issued, task));
        });
  }

  /** Calls until it succeeds, or until {@code handled} takes a failure over by returning true. */
  public <T> void retry(
      Supplier<CompletableFuture<T>> call, Consumer<T> onReply, Predicate<KinesisFailure> handled) {
    retry(call, onReply, handled, newBackoff());
  }

  private <T> void retry(
      Supplier<CompletableFuture<T>> call,
      Consumer<T> onReply,
      Predicate<KinesisFailure> handled,
      Backoff backoff) {
    once(
        call.get(),
        reply -> {
          backoff.succeeded(true);
          onReply.accept(reply);
        },
        failure -> {
          if (!handled.test(failure)) {
            after(backoff.pauseAfter(failure), () -> retry(call, onReply, handled, backoff));
          }
        });
  }

  /**
   * Collects all pages of a listing, and starts over if a token is refused.
   *
   * @param page fetches the page of a token, or the first for null
   */
  public <T> void list(
      Function<@Nullable String, CompletableFuture<Reply<List<T>>>> page,
      long pagePauseMillis,
      Consumer<Reply<List<T>>> onListing,
      Predicate<KinesisFailure> handled) {
    new Pages<>(page, pagePauseMillis, onListing, handled).fetch(null);
  }

  /** For a caller that takes failures over and makes its own next attempt. */
  public Backoff newBackoff() {
    return rules.newBackoff(subject, FIRST_PAUSE_MILLIS);
  }

  private void runIfCurrent(int issued, Runnable task) {
    if (issued == generation) {
      task.run();
    }
  }

  private static KinesisFailure unwrap(Throwable error) {
    return KinesisFailure.in(error)
        .orElseThrow(
            () ->
                new FlinkRuntimeException("A call to Kinesis failed in an unexpected way", error));
  }

  private final class Pages<T> {
    private final List<T> items = new ArrayList<>();
    private final Backoff restarts = newBackoff();
    private final Function<@Nullable String, CompletableFuture<Reply<List<T>>>> page;
    private final long pauseMillis;
    private final Consumer<Reply<List<T>>> onListing;
    private final Predicate<KinesisFailure> handled;

    Pages(
        Function<@Nullable String, CompletableFuture<Reply<List<T>>>> page,
        long pauseMillis,
        Consumer<Reply<List<T>>> onListing,
        Predicate<KinesisFailure> handled) {
      this.page = page;
      this.pauseMillis = pauseMillis;
      this.onListing = onListing;
      this.handled = handled;
    }

    void fetch(@Nullable String token) {
      retry(
          () -> page.apply(token),
          this::add,
          failure -> handled.test(failure) || startsOver(token, failure));
    }

    private void add(Reply<List<T>> reply) {
      listed = true;
      items.addAll(reply.value);
      if (reply.token == null) {
        onListing.accept(new Reply<>(items, null, reply.serviceMillis));
      } else {
        after(pauseMillis, () -> fetch(reply.token));
      }
    }

    private boolean startsOver(@Nullable String token, KinesisFailure failure) {
      if (token == null || failure.isTransient()) {
        return false;
      }
      items.clear();
      after(restarts.pauseAfter(failure), () -> fetch(null));
      return true;
    }
  }
}
