package io.kinesisefo.deserializer;

import static io.kinesisefo.testing.Payloads.glue;
import static io.kinesisefo.testing.Payloads.gzip;
import static io.kinesisefo.testing.Payloads.logs;
import static io.kinesisefo.testing.Payloads.zlib;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparing;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.StringJoiner;
import java.util.UUID;
import org.apache.avro.SchemaBuilder;
import org.apache.flink.api.common.functions.util.ListCollector;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.formats.avro.AvroDeserializationSchema;
import org.apache.flink.util.Collector;
import org.apache.flink.util.InstantiationUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WrappersTest {
  private static final GzipDeserializer<String> GZIP =
      GzipDeserializer.around(new SimpleStringSchema());
  private static final CloudWatchLogsDeserializer<String> LOGS =
      CloudWatchLogsDeserializer.around(new SimpleStringSchema());

  private final List<String> values = new ArrayList<>();

  @Test
  void gzipKeepsTheRecordsMetadata() throws IOException {
    KinesisDeserializer<String> all =
        (r, out) ->
            out.collect(
                List.of(
                        new String(r.data(), UTF_8),
                        r.streamArn(),
                        r.shardId(),
                        r.sequenceNumber(),
                        r.subSequenceNumber(),
                        r.partitionKey(),
                        r.arrivalMillis())
                    .toString());
    assertThat(read(GzipDeserializer.around(all), gzip("hi")))
        .containsExactly("[hi, stream, shard, 7, 3, key, 42]");
  }

  @Test
  void zlibIsInflatedWholeAndWithinTheCap() throws IOException {
    ZlibDeserializer<String> inflating = ZlibDeserializer.around(new SimpleStringSchema());
    byte[] sound = zlib("some text");
    assertThat(read(inflating, sound)).containsExactly("some text");
    for (byte[] payload :
        List.of(new byte[0], gzip("a"), Arrays.copyOf(sound, 8), Arrays.copyOf(sound, 30))) {
      assertThatThrownBy(() -> read(inflating, payload)).hasMessageContaining("not zlib");
    }
    assertThatThrownBy(() -> read(inflating.withMaxInflatedSize(new MemorySize(8)), sound))
        .hasMessageContaining("more than 8 bytes");
  }

  @Test
  void gluesHeaderGivesTheSchemasIdAndTheCompression() throws IOException {
    UUID id = UUID.fromString("b7b4a7f0-9c96-4e4a-a687-fb5de9ef0c63");
    KinesisDeserializer<String> withId =
        (r, out) -> out.collect(new String(r.data(), UTF_8) + GlueDeserializer.schemaId(r));
    GlueDeserializer<String> unwrapping = GlueDeserializer.around(LineSplitter.around(withId));
    read(unwrapping, glue(id, false, "a"));
    assertThat(read(unwrapping, glue(id, true, "b\nc")))
        .containsExactly("a" + id, "b" + id, "c" + id);

    byte[] otherCompression = glue(id, false, "a");
    otherCompression[1] = 1;
    for (byte[] payload : List.of(new byte[] {3, 0}, new byte[20], otherCompression)) {
      assertThatThrownBy(() -> read(unwrapping, payload)).hasMessageContaining("lacks the Glue");
    }
    assertThatThrownBy(
            () -> read(unwrapping.withMaxInflatedSize(new MemorySize(1)), glue(id, true, "ab")))
        .hasMessageContaining("inflates to more than");
    assertThatThrownBy(
            () ->
                GlueDeserializer.around(
                    AvroDeserializationSchema.forGeneric(
                        SchemaBuilder.record("R").fields().endRecord())))
        .hasMessageContaining("flink-avro-glue-schema-registry");
  }

  @Test
  void gzipReadsEveryMember() throws IOException {
    byte[] a = gzip("a");
    byte[] b = gzip("b");
    assertThat(read(GZIP, ByteBuffer.allocate(a.length + b.length).put(a).put(b).array()))
        .containsExactly("ab");
  }

  @Test
  void aPayloadMayFillTheCapButNotPassIt() throws IOException {
    MemorySize cap = MemorySize.parse("1kb");
    assertThat(read(GZIP.withMaxInflatedSize(cap), gzip("x".repeat(1024)))).hasSize(1);
    for (KinesisDeserializer<String> capped :
        List.of(GZIP.withMaxInflatedSize(cap), LOGS.withMaxInflatedSize(cap))) {
      assertThatThrownBy(() -> read(capped, gzip("x".repeat(1025))))
          .isInstanceOf(IOException.class)
          .hasMessageContainingAll("more than 1 kb", "withMaxInflatedSize");
    }
    assertThatThrownBy(() -> read(GZIP, gzip("x".repeat((32 << 20) + 1))))
        .hasMessageContaining("more than 32 mb");
    assertThatThrownBy(() -> GZIP.withMaxInflatedSize(MemorySize.parse("4gb")))
        .hasMessageContaining("from 1 byte to 1gb");
  }

  @Test
  void plainCutAndDamagedPayloadsAreBadRecords() {
    byte[] sound = gzip("some text");
    byte[] wrongCrc = sound.clone();
    wrongCrc[sound.length - 8]++;
    for (byte[] payload :
        List.of(new byte[0], "text".getBytes(UTF_8), Arrays.copyOf(sound, 15), wrongCrc)) {
      assertThatThrownBy(() -> read(GZIP, payload))
          .isInstanceOf(IOException.class)
          .hasMessageContaining("not gzip, or is damaged");
    }
  }

  @Test
  void eachLogEventIsOneValueAndAControlMessageIsNone() throws IOException {
    assertThat(read(LOGS, logs("CONTROL_MESSAGE", "CWL CONTROL MESSAGE"))).isEmpty();
    assertThat(read(LOGS, logs("DATA_MESSAGE", "one", "\"ключ\"", "")))
        .containsExactly("one", "\"ключ\"", "");
  }

  /** Jackson, which decodes the event's id, says what the same string should give as a message. */
  @Test
  void aMessageIsUnescapedAsJacksonWould() throws IOException {
    String[] pieces =
        "a u é ключ 🔑 \\\" \\\\ \\/ \\b \\f \\n \\r \\t \\u0000 \\u0022 \\u005C \\u00e9 \\u20AC \\ud83d \\uDD11"
            .split(" ", -1);
    Random random = new Random(1);
    StringJoiner events = new StringJoiner(" ,\n");
    for (int i = 0; i < 2000; i++) {
      StringBuilder text = new StringBuilder();
      random.ints(i % 12, 0, pieces.length).forEach(piece -> text.append(pieces[piece]));
      events.add("{\"message\" : \"" + text + "\",\"id\":\"" + text + "\",\"timestamp\":1}");
    }
    KinesisDeserializer<String> comparing =
        (event, out) -> {
          assertThat(event.data()).isEqualTo(LogEvent.of(event).id().getBytes(UTF_8));
          out.collect("same");
        };
    byte[] batch = gzip("{\"messageType\":\"DATA_MESSAGE\", \"logEvents\" : [" + events + "]}");

    assertThat(read(CloudWatchLogsDeserializer.around(comparing), batch)).hasSize(2000);
  }

  @Test
  void aLogEventHasItsBatchsFieldsInWhateverOrderTheyCome() throws IOException {
    KinesisDeserializer<String> all =
        (record, out) -> {
          LogEvent e = LogEvent.of(record);
          out.collect(
              List.of(e.owner(), e.logGroup(), e.logStream(), e.id(), e.timestampMillis())
                  + e.sequenceNumber());
        };
    String json =
        "{'logEvents':[{'extractedFields':{'id':'no'},'message':'m','timestamp':5,'id':'i'}],"
            + "'new':{'owner':[]},'logStream':'s','logGroup':'g','owner':'o',"
            + "'messageType':'DATA_MESSAGE'}";
    assertThat(read(CloudWatchLogsDeserializer.around(all), gzip(json.replace('\'', '"'))))
        .containsExactly("[o, g, s, i, 5]7");
    assertThatThrownBy(() -> read(all, new byte[0]))
        .hasMessageContaining("CloudWatchLogsDeserializer.around");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "hunter2 | JSON is malformed",
        "{'logEvents':[{'message':'m','timestamp':1}, | JSON is malformed",
        "{'logEvents':[{'timestamp':1,'message':'\\x'}]} | JSON is malformed",
        "{'logEvents':[{'timestamp':1,'message':'\\u12'}]} | JSON is malformed",
        "{'logEvents':[{'timestamp':1,'message':'hunter2 | JSON is malformed",
        "[] | no JSON object",
        "{} {} | more follows",
        "{'logEvents':[]} | messageType",
        "{'messageType':'DATA_MESSAGE','logEvents':null} | no logEvents",
        "{'messageType':'DATA_MESSAGE','logEvents':[1]} | log event is no JSON object",
        "{'messageType':'DATA_MESSAGE','logEvents':[{'timestamp':1}]} | no message",
        "{'messageType':'DATA_MESSAGE','logEvents':[{'message':'m'}]} | no timestamp"
      })
  void otherJsonIsABadRecordThatEmitsNothing(String json, String cause) {
    assertThatThrownBy(() -> read(LOGS, gzip(json.replace('\'', '"'))))
        .isInstanceOf(IOException.class)
        .hasMessageContaining(cause)
        .hasMessageNotContaining("hunter2")
        .hasNoCause();
    assertThat(values).isEmpty();
  }

  @Test
  void aBadLogEventTakesNoOtherWithIt() {
    KinesisDeserializer<String> numbers =
        (record, out) -> out.collect("#" + Integer.parseInt(new String(record.data(), UTF_8)));
    assertThatThrownBy(
            () ->
                read(
                    CloudWatchLogsDeserializer.around(numbers),
                    logs("DATA_MESSAGE", "1", "x", "3")))
        .hasMessageContaining("log event e1")
        .hasCauseInstanceOf(NumberFormatException.class);
    assertThat(values).containsExactly("#1", "#3");
  }

  @Test
  void nothingIsEmittedAfterAChainedOperatorFails() {
    RuntimeException failure = new IllegalStateException("operator");
    Collector<String> failing =
        new ListCollector<>(values) {
          @Override
          public void collect(String value) {
            super.collect(value);
            throw failure;
          }
        };
    assertThatThrownBy(() -> LOGS.deserialize(record(logs("DATA_MESSAGE", "a", "b")), failing))
        .isSameAs(failure);
    assertThat(values).containsExactly("a");
  }

  @Test
  void aShippedWrapperOpensItsSchemaAndHasItsType() throws Exception {
    for (KinesisDeserializer<String> wrapper :
        List.of(
            GzipDeserializer.around(new Opened()),
            CloudWatchLogsDeserializer.around(new Opened()))) {
      KinesisDeserializer<String> shipped = InstantiationUtil.clone(wrapper);
      shipped.open(null);
      assertThat(shipped.getProducedType()).isEqualTo(Types.STRING);
      read(shipped, logs("DATA_MESSAGE", "a"));
    }
    assertThat(values).containsExactly("open", "open");
  }

  private List<String> read(KinesisDeserializer<String> deserializer, byte[] payload)
      throws IOException {
    deserializer.deserialize(record(payload), new ListCollector<>(values));
    return values;
  }

  static KinesisRecord record(byte[] payload) {
    return new KinesisRecord() {

      @Override
      public byte[] data() {
        return payload;
      }

      @Override
      public String streamArn() {
        return "stream";
      }

      @Override
      public String shardId() {
        return "shard";
      }

      @Override
      public String sequenceNumber() {
        return "7";
      }

      @Override
      public long subSequenceNumber() {
        return 3;
      }

      @Override
      public String partitionKey() {
        return "key";
      }

      @Override
      public long arrivalMillis() {
        return 42;
      }

      @Override
      public String toString() {
        return "record 7 in shard of stream";
      }
    };
  }

  private static final class Opened extends SimpleStringSchema {
    private String state = "closed";

    @Override
    public void open(DeserializationSchema.InitializationContext context) {
      state = "open";
    }

    @Override
    public String deserialize(byte[] message) {
      return state;
    }
  }
}
