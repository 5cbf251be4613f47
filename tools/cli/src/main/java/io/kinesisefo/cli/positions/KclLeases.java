package io.kinesisefo.cli.positions;

import static java.util.stream.Collectors.toList;

import com.fasterxml.jackson.databind.JsonNode;
import io.kinesisefo.cli.positions.ShardPosition.Status;
import io.kinesisefo.split.Arn;
import io.kinesisefo.split.Position;
import io.kinesisefo.split.Shard;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the lease table of KCL 1, 2 or 3. */
final class KclLeases {
  /** With many streams, the shard's id follows the account, the name and the creation time. */
  private static final Pattern LEASE_KEY =
      Pattern.compile("(?:(\\d{12}:[\\w.-]{1,128}):(\\d{1,18}):)?(shardId-\\d{12})");

  private final ScanFile scan;

  /** By account and name, which a table of one stream leaves empty; creation time; and shard id. */
  private final Map<String, NavigableMap<Long, Map<String, ForeignShard>>> streams =
      new TreeMap<>();

  private final SourcePositions source = SourcePositions.ofKcl();

  private KclLeases(ScanFile scan) {
    this.scan = scan;
  }

  static SourcePositions read(Path file, MissingFacts facts) throws IOException {
    KclLeases leases = new KclLeases(new ScanFile(file));
    leases.scan.forEachItem(leases::add);
    if (leases.streams.isEmpty()) {
      throw leases.scan.refusal("has no lease");
    }
    for (var stream : leases.streams.entrySet()) {
      leases.complete(stream.getKey(), stream.getValue(), facts);
    }
    return leases.source;
  }

  private void add(JsonNode item) throws IOException {
    // From 3.5, the table also has items for the workers and their leader.
    String type = text(item, "entityType");
    if (!type.isEmpty() && !type.equals("LEASE")) {
      return;
    }
    String key = text(item, "leaseKey");
    Matcher parts = LEASE_KEY.matcher(key);
    if (!parts.matches()) {
      throw scan.refusal(
          key.isEmpty()
              ? "has an item without a leaseKey, so it is no scan of a lease table"
              : "has the leaseKey '" + key + "', which names no shard of Kinesis");
    }
    ForeignShard lease;
    try {
      lease = lease(item, parts.group(3));
    } catch (IllegalArgumentException e) {
      throw scan.refusal("has no valid checkpoint, parents or hash keys in the lease " + key);
    }
    boolean ofMany = parts.group(1) != null;
    ForeignShard other =
        streams
            .computeIfAbsent(ofMany ? parts.group(1) : "", name -> new TreeMap<>())
            .computeIfAbsent(ofMany ? Long.parseLong(parts.group(2)) : 0, time -> new TreeMap<>())
            .put(lease.shard.id(), lease);
    if (other != null && !other.standsWhere(lease)) {
      throw scan.refusal("has the lease " + key + " twice, with different checkpoints");
    }
    if (!text(item, "pendingCheckpoint").isEmpty()) {
      source.doubts.add(
          key + ": it has a pending checkpoint, so records after its position may be processed");
    }
  }

  private static ForeignShard lease(JsonNode item, String id) {
    List<String> parents = new ArrayList<>();
    value(item, "parentShardId").forEach(parent -> parents.add(unwrap(parent).asText()));
    if (parents.size() > 2
        || !parents.stream().allMatch(parent -> parent.matches("shardId-\\d{12}"))) {
      throw new IllegalArgumentException();
    }
    String firstKey = text(item, "startingHashKey");
    Shard shard =
        firstKey.isEmpty()
            ? new Shard(id, parents, 0, 0)
            : Shard.of(id, parents, firstKey, text(item, "endingHashKey"));
    String checkpoint = text(item, "checkpoint");
    if (Arrays.stream(Sentinel.values()).anyMatch(each -> each.name().equals(checkpoint))) {
      return new ForeignShard(shard, Sentinel.valueOf(checkpoint));
    }
    // KCL counts a plain record as an aggregate of one, and so does a position of the source.
    String subSequence = text(item, "checkpointSubSequenceNumber");
    return new ForeignShard(
        shard, checkpoint, subSequence.isEmpty() ? 0 : Integer.parseUnsignedInt(subSequence));
  }

  private void complete(
      String accountAndName,
      NavigableMap<Long, Map<String, ForeignShard>> byCreation,
      MissingFacts facts)
      throws IOException {
    boolean ofMany = !accountAndName.isEmpty();
    List<String> arns = facts.arns();
    if (!ofMany && (streams.size() > 1 || arns.size() > 1)) {
      throw new IOException(
          streams.size() > 1
              ? "The table has leases both of one stream and of many. Scan it again once the "
                  + "application has moved to many streams."
              : "The table has the leases of one stream. Give one --stream-arn.");
    }
    String name =
        ofMany
            ? accountAndName.substring(accountAndName.indexOf(':') + 1)
            : arns.isEmpty() ? "of the table" : Arn.of(arns.get(0)).streamName();
    // Older leases are those of a stream that has been deleted and created again.
    Map<String, ForeignShard> leases = byCreation.lastEntry().getValue();
    StreamPositions stream =
        facts.complete(
            "",
            name,
            arn -> !ofMany || accountAndName.equals(arn.account() + ":" + arn.streamName()),
            leases.values());
    checkThatNoneIsMissing(stream);
    finishDeletedParents(stream);
    source.streams.put(ofMany ? accountAndName : stream.arn, stream);
  }

  private void checkThatNoneIsMissing(StreamPositions stream) throws IOException {
    List<Shard> shards = stream.shards.values().stream().map(each -> each.shard).collect(toList());
    boolean hasHashRanges = HashRanges.areKnown(shards);
    if (hasHashRanges && HashRanges.missingShare(shards) > 0) {
      throw scan.refusal(
          "is a scan that was cut short: the leases of "
              + stream.arn
              + " leave hash keys uncovered");
    }
    if (!hasHashRanges && !scan.isWhole()) {
      source.doubts.add(
          (stream.arn + ": the file is filtered or has only the items, and without hash keys ")
              + "they do not show that no lease is missing");
    }
  }

  /**
   * KCL deletes the leases of finished shards, though not strictly from the oldest on. The source
   * would read such a shard again if it descends from one that is still named. KCL begins a shard
   * only when its parents are finished.
   */
  private static void finishDeletedParents(StreamPositions stream) {
    String oldest = stream.shards.firstKey();
    for (ShardPosition child : List.copyOf(stream.shards.values())) {
      Position position = child.position;
      boolean begun = child.isOver() || (position != null && position.lastSequenceNumber() != null);
      for (String parent : child.shard.parents()) {
        if (begun && !stream.shards.containsKey(parent) && parent.compareTo(oldest) > 0) {
          stream.put(new Shard(parent, List.of(), 0, 0), Status.FINISHED, null);
        }
      }
    }
  }

  private static String text(JsonNode item, String attribute) {
    JsonNode value = value(item, attribute);
    return value.isNull() ? "" : value.asText();
  }

  private static JsonNode value(JsonNode item, String attribute) {
    return unwrap(item.path(attribute));
  }

  /** DynamoDB wraps each value in its type, as in {"S": "text"}. Its console can leave that out. */
  private static JsonNode unwrap(JsonNode value) {
    boolean wrapped = value.isObject() && value.size() == 1 && !value.has("NULL");
    return wrapped ? value.elements().next() : value;
  }
}
