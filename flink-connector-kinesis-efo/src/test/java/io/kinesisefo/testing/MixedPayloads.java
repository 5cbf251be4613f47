package io.kinesisefo.testing;

import static io.kinesisefo.testing.Payloads.gzip;
import static io.kinesisefo.testing.Payloads.logs;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.flink.util.StringUtils.byteToHexString;

import io.kinesisefo.emulator.EmulatedStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Writes good and bad payloads in all their packings, and notes what each must become. A good one
 * has {@code "n":7} and becomes "good 7". A bad one becomes "bad", its position and its bytes.
 */
public final class MixedPayloads {
  public final List<String> expected = new ArrayList<>();
  private final EmulatedStream stream;
  private final String wrapper;
  private int next;

  /** The wrapper is a value of payload.wrapper. */
  public MixedPayloads(EmulatedStream stream, String wrapper) {
    this.stream = stream;
    this.wrapper = wrapper;
  }

  public static String bad(String sequence, long subSequence, String logEventId, byte[] data) {
    return "bad " + sequence + " " + subSequence + " " + logEventId + " " + byteToHexString(data);
  }

  /** Each round is three plain records and an aggregate of as many. */
  public void write(int rounds) {
    for (int round = 0; round < rounds; round++) {
      for (int kind = 0; kind < 3; kind++) {
        Payload payload = new Payload(kind);
        payload.expect(stream.put("key-" + next, payload.data).sequenceNumber(), 0);
      }
      List<Payload> parts = List.of(new Payload(1), new Payload(0), new Payload(2));
      List<Map.Entry<String, byte[]>> records = new ArrayList<>();
      parts.forEach(part -> records.add(Map.entry("part", part.data)));
      String sequence = stream.put("key-" + next, Aggregates.of(records)).sequenceNumber();
      for (int i = 0; i < parts.size(); i++) {
        parts.get(i).expect(sequence, i);
      }
    }
  }

  /** Kind 0 is good, 1 is well wrapped but has bad text in it, and 2 is not even well wrapped. */
  private final class Payload {
    private final int kind;
    private final int n = next++;
    private final byte[] data;

    Payload(int kind) {
      this.kind = kind;
      String good = "{\"n\":" + n + ",\"ts\":\"2026-01-01 00:00:00Z\"}";
      String text = kind == 0 ? good : "oops " + n;
      if (kind == 2 || wrapper.equals("NONE")) {
        data = text.getBytes(UTF_8);
      } else if (wrapper.equals("GZIP")) {
        data = gzip(text);
      } else {
        data = kind == 0 ? logs("DATA_MESSAGE", good) : logs("DATA_MESSAGE", text, good, "{");
      }
    }

    void expect(String sequence, int subSequence) {
      if (kind == 0) {
        expected.add("good " + n);
      } else if (kind == 1 && wrapper.equals("CLOUDWATCH_LOGS")) {
        expected.add(bad(sequence, subSequence, "e0", ("oops " + n).getBytes(UTF_8)));
        expected.add("good " + n);
        expected.add(bad(sequence, subSequence, "e2", "{".getBytes(UTF_8)));
      } else {
        expected.add(bad(sequence, subSequence, null, data));
      }
    }
  }
}
