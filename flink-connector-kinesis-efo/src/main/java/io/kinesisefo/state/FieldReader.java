package io.kinesisefo.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Reads stored state: the oldest version that may read it, then fields, then a CRC-32. A field is a
 * one-byte tag, a four-byte length and a value. Unknown tags are skipped, which lets an older
 * release open newer state.
 */
@Internal
public final class FieldReader {
  /** Lower versions are left to Apache's connector. */
  public static final int FIRST_VERSION = 100;

  /** This release's format. */
  public static final int VERSION = 102;

  private final Map<Integer, List<ByteBuffer>> fields = new HashMap<>();

  private FieldReader(ByteBuffer in) throws IOException {
    while (in.hasRemaining()) {
      int tag = in.get() & 0xff;
      int length = in.remaining() < Integer.BYTES ? -1 : in.getInt();
      if (length < 0 || length > in.remaining()) {
        throw damaged("field " + tag + " is cut short");
      }
      fields.computeIfAbsent(tag, unused -> new ArrayList<>(1)).add(in.slice().limit(length));
      in.position(in.position() + length);
    }
  }

  public static FieldReader open(int version, byte[] sealed) throws IOException {
    if (version < FIRST_VERSION) {
      throw damaged("format version " + version + " is neither this connector's nor Apache's");
    }
    int end = sealed.length - Integer.BYTES;
    if (end < Integer.BYTES) {
      throw damaged("it is cut short");
    }
    ByteBuffer in = ByteBuffer.wrap(sealed);
    CRC32 crc = new CRC32();
    crc.update(sealed, 0, end);
    if (in.getInt(end) != (int) crc.getValue()) {
      throw damaged("its checksum is wrong");
    }
    int oldestReader = in.getInt();
    if (oldestReader > VERSION) {
      throw new IOException(
          "This Kinesis source state needs a later release of the connector: one that reads format "
              + (oldestReader + ", while this one reads up to " + VERSION + ". ")
              + "Upgrade the connector, or restore from an earlier savepoint.");
    }
    return new FieldReader(in.limit(end));
  }

  public static IOException damaged(String cause) {
    return new IOException(
        "The Kinesis source's state is damaged, or belongs to another source: "
            + cause
            + ". Check the operator's uid, or restore from another checkpoint or savepoint.");
  }

  public boolean has(int tag) {
    return fields.containsKey(tag);
  }

  public long number(int tag) throws IOException {
    ByteBuffer value = one(tag);
    if (value.remaining() != Long.BYTES) {
      throw damaged("field " + tag + " is not a number");
    }
    return value.getLong(0);
  }

  public String text(int tag) throws IOException {
    return text(one(tag));
  }

  private static String text(ByteBuffer value) {
    return new String(value.array(), value.arrayOffset(), value.remaining(), UTF_8);
  }

  public @Nullable String optionalText(int tag) throws IOException {
    return has(tag) ? text(tag) : null;
  }

  public List<String> texts(int tag) {
    List<String> texts = new ArrayList<>();
    all(tag).forEach(value -> texts.add(text(value)));
    return texts;
  }

  public FieldReader nested(int tag) throws IOException {
    return new FieldReader(one(tag).slice());
  }

  public List<FieldReader> allNested(int tag) throws IOException {
    List<FieldReader> readers = new ArrayList<>();
    for (ByteBuffer value : all(tag)) {
      readers.add(new FieldReader(value.slice()));
    }
    return readers;
  }

  private ByteBuffer one(int tag) throws IOException {
    List<ByteBuffer> values = all(tag);
    if (values.size() != 1) {
      throw damaged("field " + tag + " occurs " + values.size() + " times");
    }
    return values.get(0);
  }

  private List<ByteBuffer> all(int tag) {
    return fields.getOrDefault(tag, List.of());
  }
}
