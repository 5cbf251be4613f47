package io.kinesisefo.cli.tail;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.kinesisefo.deserializer.KinesisDeserializer;
import io.kinesisefo.deserializer.KinesisRecord;
import java.io.ByteArrayOutputStream;
import java.time.Instant;
import java.util.Base64;
import java.util.Objects;
import org.apache.flink.util.Collector;
import picocli.CommandLine.Option;

/** Turns a record into the line that is printed for it. */
final class LineFormat implements KinesisDeserializer<byte[]> {
  private static final long serialVersionUID = 1L;

  @Option(
      names = {"-m", "--metadata"},
      description =
          "Begin each line with arrival time, stream ARN, shard, sequence number, sub-sequence"
              + " number and partition key, separated by tabs.")
  boolean metadata;

  @Option(names = "--base64", description = "Print payloads in base64, for binary data.")
  boolean base64;

  @Option(names = "--json", description = "Print each record as a JSON object, with its metadata.")
  boolean json;

  @Override
  public void deserialize(KinesisRecord record, Collector<byte[]> out) {
    byte[] data = base64 ? Base64.getEncoder().encode(record.data()) : record.data();
    out.collect(json ? json(record, data) : text(record, data));
  }

  private static byte[] json(KinesisRecord record, byte[] data) {
    ObjectNode object =
        JsonNodeFactory.instance
            .objectNode()
            .put("arrivalTime", Instant.ofEpochMilli(record.arrivalMillis()).toString())
            .put("streamArn", record.streamArn())
            .put("shardId", record.shardId())
            .put("sequenceNumber", record.sequenceNumber())
            .put("subSequenceNumber", record.subSequenceNumber())
            .put("partitionKey", record.partitionKey())
            .put("data", new String(data, UTF_8));
    return (object + "\n").getBytes(UTF_8);
  }

  private byte[] text(KinesisRecord record, byte[] data) {
    ByteArrayOutputStream line = new ByteArrayOutputStream();
    if (metadata) {
      String key = Objects.requireNonNullElse(record.partitionKey(), "");
      String fields =
          String.join(
              "\t",
              Instant.ofEpochMilli(record.arrivalMillis()).toString(),
              record.streamArn(),
              record.shardId(),
              record.sequenceNumber(),
              Long.toString(record.subSequenceNumber()),
              new String(JsonStringEncoder.getInstance().quoteAsString(key)));
      line.writeBytes((fields + "\t").getBytes(UTF_8));
    }
    line.writeBytes(data);
    line.write('\n');
    return line.toByteArray();
  }
}
