package io.kinesisefo.enumerator.discovery;

import io.kinesisefo.kinesis.FailureKind;
import io.kinesisefo.kinesis.Kinesis.Reply;
import io.kinesisefo.kinesis.Kinesis.StreamSummary;
import io.kinesisefo.kinesis.KinesisFailure;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What Kinesis has answered in one look at a stream, and what to make of that. */
final class Look {
  /** All but the first could come from a wrong reply, so no single look is enough to act on. */
  enum Verdict {
    /** Nothing is lost by believing it. */
    IN_ORDER,
    /** The listing lacks a shard, which has either expired or been left out. */
    INCOMPLETE,
    /** Neither call finds the stream. */
    GONE,
    /** The stream with this ARN is another than the one that was being read. */
    RECREATED,
    /** One call finds the stream and the other does not. This is never believed. */
    CONTRADICTORY
  }

  /** It includes the attempts of the looks just before, if those were incomplete. */
  final Listing listing;

  /** Null if the stream was not described. */
  @Nullable Reply<StreamSummary> description;

  /** At most one for the listing and one for the description: "not found", or no shards. */
  final List<KinesisFailure> failures = new ArrayList<>();

  Look(Listing listing) {
    this.listing = listing;
  }

  /** Holds the answers against what is known of the stream. It changes nothing. */
  Verdict judge(TrackedStream stream) {
    if (!failures.isEmpty()) {
      long notFound = failures.stream().filter(f -> f.kind() == FailureKind.NOT_FOUND).count();
      return notFound == 2 ? Verdict.GONE : Verdict.CONTRADICTORY;
    }
    if (description != null && !stream.isSameAs(description.value)) {
      return Verdict.RECREATED;
    }
    return lacksShard(stream) ? Verdict.INCOMPLETE : Verdict.IN_ORDER;
  }

  private boolean lacksShard(TrackedStream stream) {
    if (stream.hasPositions()) {
      return stream.graph.needsConfirming(listing.shards);
    }
    return listing.hasGap()
        || !listing.shards.keySet().containsAll(stream.plan.namedShards())
        || !stream.closedBeforeStart(listing).isEmpty();
  }
}
