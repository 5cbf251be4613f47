package io.kinesisefo.deserializer.unpack;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import io.kinesisefo.deserializer.KinesisRecord;
import io.kinesisefo.deserializer.LogEvent;
import io.kinesisefo.deserializer.wrap.UnwrappedRecord;
import java.io.IOException;
import java.util.function.Consumer;
import org.apache.flink.annotation.Internal;

/**
 * The JSON that a CloudWatch Logs subscription puts in one record. It is read twice: first to check
 * it and to find the batch's fields, which may follow the events, and then to hand out one event at
 * a time. So a malformed batch emits nothing, and the heap holds just the JSON and one message.
 */
@Internal
public final class LogBatch {
  /** Jackson only skips over messages, so its limit applies to ids and names alone. */
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .disable(JsonFactory.Feature.CHARSET_DETECTION)
          .streamReadConstraints(StreamReadConstraints.builder().maxStringLength(1 << 16).build())
          .build();

  private final KinesisRecord record;
  private final byte[] inflated;
  private String messageType = "";
  private String owner = "";
  private String logGroup = "";
  private String logStream = "";

  /** Where the array of events starts, or -1. */
  private int eventsOffset = -1;

  private LogBatch(KinesisRecord record, byte[] inflated) {
    this.record = record;
    this.inflated = inflated;
  }

  public static LogBatch parse(KinesisRecord record, byte[] inflated) throws IOException {
    LogBatch batch = new LogBatch(record, inflated);
    try (JsonParser json = JSON.createParser(inflated)) {
      batch.read(json);
    } catch (JsonProcessingException e) {
      // Jackson's message quotes the payload, and logs may hold secrets.
      throw malformed("its JSON is malformed");
    }
    if (!batch.isControlMessage()) {
      require(batch.messageType.equals("DATA_MESSAGE"), "its messageType is not DATA_MESSAGE");
      require(batch.eventsOffset >= 0, "it has no logEvents");
    }
    return batch;
  }

  public void forEach(Consumer<LogEvent> action) throws IOException {
    if (isControlMessage()) {
      return;
    }
    try (JsonParser json =
        JSON.createParser(inflated, eventsOffset, inflated.length - eventsOffset)) {
      json.nextToken();
      while (json.nextToken() != JsonToken.END_ARRAY) {
        EventFields fields = new EventFields(json);
        action.accept(
            new Event(fields, JsonStrings.utf8(inflated, eventsOffset + fields.messageOffset)));
      }
    }
  }

  /** With one of these, CloudWatch Logs checks that it may write to the stream. */
  private boolean isControlMessage() {
    return messageType.equals("CONTROL_MESSAGE");
  }

  private void read(JsonParser json) throws IOException {
    require(json.nextToken() == JsonToken.START_OBJECT, "it is no JSON object");
    while (json.nextValue() != JsonToken.END_OBJECT) {
      switch (json.currentName()) {
        case "messageType":
          messageType = json.getValueAsString("");
          break;
        case "owner":
          owner = json.getValueAsString("");
          break;
        case "logGroup":
          logGroup = json.getValueAsString("");
          break;
        case "logStream":
          logStream = json.getValueAsString("");
          break;
        case "logEvents":
          eventsOffset = json.isExpectedStartArrayToken() ? offset(json) : -1;
          while (eventsOffset >= 0 && json.nextToken() != JsonToken.END_ARRAY) {
            require(
                new EventFields(json).isComplete(), "a log event has no message or no timestamp");
          }
          break;
        default:
          break;
      }
      json.skipChildren();
    }
    require(json.nextToken() == null, "more follows its JSON object");
  }

  /** Where the current token starts, counted from where the parser did. */
  private static int offset(JsonParser json) {
    return (int) json.currentTokenLocation().getByteOffset();
  }

  private static void require(boolean holds, String otherwise) throws IOException {
    if (!holds) {
      throw malformed(otherwise);
    }
  }

  private static IOException malformed(String cause) {
    return new IOException(
        "The payload is not from a CloudWatch Logs subscription: "
            + cause
            + ". Check what else writes to the stream.");
  }

  /** One event's object, with its message left where it lies. */
  private static final class EventFields {
    String id = "";
    int messageOffset = -1;
    long timestampMillis;
    private boolean hasTimestamp;

    EventFields(JsonParser json) throws IOException {
      require(json.isExpectedStartObjectToken(), "a log event is no JSON object");
      while (json.nextValue() != JsonToken.END_OBJECT) {
        String name = json.currentName();
        if (name.equals("id")) {
          id = json.getValueAsString("");
        } else if (name.equals("message") && json.hasToken(JsonToken.VALUE_STRING)) {
          messageOffset = offset(json);
        } else if (name.equals("timestamp") && json.currentToken().isNumeric()) {
          timestampMillis = json.getLongValue();
          hasTimestamp = true;
        }
        json.skipChildren();
      }
    }

    boolean isComplete() {
      return messageOffset >= 0 && hasTimestamp;
    }
  }

  private final class Event extends UnwrappedRecord implements LogEvent {
    private final EventFields fields;

    Event(EventFields fields, byte[] message) {
      super(record, message);
      this.fields = fields;
    }

    @Override
    public String owner() {
      return owner;
    }

    @Override
    public String logGroup() {
      return logGroup;
    }

    @Override
    public String logStream() {
      return logStream;
    }

    @Override
    public String id() {
      return fields.id;
    }

    @Override
    public long timestampMillis() {
      return fields.timestampMillis;
    }

    @Override
    public String toString() {
      return "log event " + fields.id + " of " + super.toString();
    }
  }
}
