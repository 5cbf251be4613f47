package io.kinesisefo.cli.positions;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.kinesisefo.cli.positions.SourcePositions.Kind;
import io.kinesisefo.cli.text.Table;
import io.kinesisefo.split.Position;
import java.io.IOException;
import java.io.Writer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Shows sources as tables or as JSON. Flink stores no time, so ages count up to the present. */
public final class Listing {
  private final Instant now;

  public Listing(Instant now) {
    this.now = now;
  }

  public String table(List<SourcePositions> sources) {
    List<String> blocks = new ArrayList<>();
    for (SourcePositions source : sources) {
      blocks.add(title(source) + "\n");
      source.streams.values().forEach(stream -> blocks.add(table(stream)));
    }
    return String.join("\n", blocks);
  }

  private static String title(SourcePositions source) {
    if (source.kind == Kind.KCL) {
      return "KCL's leases";
    }
    if (source.kind == Kind.LEGACY) {
      return "Source " + source + ": FlinkKinesisConsumer";
    }
    String kind =
        source.kind == Kind.APACHE ? "Apache's" : source.replay ? "a replay" : "kinesis-efo";
    return "Source " + source + ": " + kind + ", format " + source.formatVersion;
  }

  private String table(StreamPositions stream) {
    Table rows = new Table("SHARD", "PARENTS", "STATUS", "AGE", "POSITION");
    for (ShardPosition shard : stream.shards.values()) {
      List<String> parents = shard.shard.parents();
      Duration age = age(shard);
      rows.add(
          shard.shard.id(),
          parents.isEmpty() ? "-" : String.join(",", parents).replaceAll("shardId-0{0,11}", ""),
          shard.status.toString(),
          age == null ? "-" : Table.age(age),
          requireNonNullElse(shard.place(), "-") + ShardPosition.spellSkips(shard.position));
    }
    return (stream.arn.isEmpty() ? "Its stream" : stream.arn) + "\n" + rows;
  }

  /** It writes shard by shard, as a tree of all would take several times their memory. */
  void json(List<SourcePositions> sources, Writer target) throws IOException {
    JsonGenerator out = new ObjectMapper().createGenerator(target).useDefaultPrettyPrinter();
    out.writeStartObject();
    out.writeArrayFieldStart("sources");
    for (SourcePositions source : sources) {
      out.writeStartObject();
      out.writeStringField("operatorId", source.operatorId.isEmpty() ? null : source.operatorId);
      out.writeStringField("uid", source.uid.isEmpty() ? null : source.uid);
      out.writeStringField(
          "connector",
          source.kind == Kind.OURS ? "kinesis-efo" : source.kind.name().toLowerCase(Locale.ROOT));
      out.writeObjectField("formatVersion", source.formatVersion);
      out.writeBooleanField("replay", source.replay);
      out.writeArrayFieldStart("streams");
      for (StreamPositions stream : source.streams.values()) {
        json(stream, out);
      }
      out.writeEndArray();
      out.writeEndObject();
    }
    out.writeEndArray();
    out.writeEndObject();
    out.writeRaw('\n');
    out.flush();
  }

  private void json(StreamPositions stream, JsonGenerator out) throws IOException {
    out.writeStartObject();
    out.writeStringField("arn", stream.arn);
    out.writeArrayFieldStart("shards");
    for (ShardPosition shard : stream.shards.values()) {
      out.writeTree(json(shard));
    }
    out.writeEndArray();
    out.writeEndObject();
  }

  private ObjectNode json(ShardPosition shard) {
    ObjectNode node = JsonNodeFactory.instance.objectNode();
    Position position = shard.position;
    Instant time = readUpTo(shard);
    Duration age = age(shard);
    ArrayNode parents = node.put("id", shard.shard.id()).putArray("parents");
    shard.shard.parents().forEach(parents::add);
    if (position != null && !position.skips().isEmpty()) {
      position.skips().forEach(node.putArray("skips")::add);
    }
    return node.put("status", shard.status.toString())
        .put("position", shard.place())
        .put("continuation", position == null ? null : position.continuation())
        .put("readUpTo", time == null ? null : time.toString())
        .put("ageMillis", age == null ? null : age.toMillis());
  }

  /** A quiet shard's own time moves on only with each new subscription. */
  private @Nullable Duration age(ShardPosition shard) {
    Instant time = readUpTo(shard);
    if (time == null || shard.position == null) {
      return null;
    }
    long heard = Math.min(shard.position.quietMillis(), now.toEpochMilli());
    return Duration.ofMillis(now.toEpochMilli() - Math.max(time.toEpochMilli(), heard));
  }

  /** The time that a restore would go on from, if there is anything left and it is known. */
  private static @Nullable Instant readUpTo(ShardPosition shard) {
    Position position = shard.position;
    if (position == null || shard.isOver()) {
      return null;
    }
    long millis = position.number() == null ? position.startMillis() : position.readUpToMillis();
    return millis > 0 ? Instant.ofEpochMilli(millis) : null;
  }
}
