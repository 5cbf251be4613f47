package io.kinesisefo.deserializer.split;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kinesisefo.deserializer.KinesisDeserializer;
import io.kinesisefo.deserializer.KinesisRecord;
import io.kinesisefo.deserializer.guard.Parts;
import io.kinesisefo.deserializer.wrap.UnwrappedRecord;
import io.kinesisefo.deserializer.wrap.Wrapper;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.apache.flink.util.Collector;

/** Gives another deserializer each piece of a payload, all within the one call for its record. */
@Internal
public abstract class Splitter<T> extends Wrapper<T> {
  private static final long serialVersionUID = 1L;
  private static final List<String> WIDE = List.of("UTF-32BE", "UTF-32LE", "UTF-16BE", "UTF-16LE");

  protected Splitter(KinesisDeserializer<T> inner) {
    super(inner);
  }

  protected abstract Pieces pieces(byte[] text);

  @Override
  public final void deserialize(KinesisRecord record, Collector<T> out) throws IOException {
    Pieces pieces = pieces(utf8(record.data()));
    if (!pieces.next()) {
      return;
    }
    byte[] first = copy(pieces);
    if (!pieces.next()) {
      // A lone piece stands for its record, so its dead letter has the payload as it was written.
      inner.deserialize(first == record.data() ? record : new UnwrappedRecord(record, first), out);
      return;
    }
    Parts<T> parts = new Parts<>(inner, out);
    int number = 1;
    parts.deserialize(new Document(record, first, number));
    do {
      parts.deserialize(new Document(record, copy(pieces), ++number));
    } while (pieces.next());
    parts.finish();
  }

  private static byte[] copy(Pieces piece) {
    return piece.end - piece.start == piece.text.length
        ? piece.text
        : Arrays.copyOfRange(piece.text, piece.start, piece.end);
  }

  /** Flink's JSON and CSV formats also read UTF-16 and UTF-32, which cannot be split by bytes. */
  private static byte[] utf8(byte[] payload) {
    if (payload.length < 2 || (payload[0] != 0 && payload[1] != 0 && (payload[0] & 0xFE) != 0xFE)) {
      return payload;
    }
    for (String name : WIDE) {
      Charset charset = Charset.forName(name);
      String head = new String(payload, 0, Math.min(payload.length, 8), charset);
      if (head.matches("(?s)(\\uFEFF|[\\x01-\\xFF]([\\x01-\\xFF]|\\z)).*")) {
        return new String(payload, charset).getBytes(UTF_8);
      }
    }
    return payload;
  }

  private static final class Document extends UnwrappedRecord {
    private final int number;

    Document(KinesisRecord record, byte[] data, int number) {
      super(record, data);
      this.number = number;
    }

    @Override
    public String toString() {
      return "document " + number + " of " + super.toString();
    }
  }
}
