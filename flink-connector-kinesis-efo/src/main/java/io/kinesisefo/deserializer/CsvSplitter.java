package io.kinesisefo.deserializer;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kinesisefo.deserializer.split.CsvPieces;
import io.kinesisefo.deserializer.split.Pieces;
import io.kinesisefo.deserializer.split.Splitter;
import org.apache.flink.annotation.Internal;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.api.common.serialization.DeserializationSchema;

/**
 * Gives another deserializer each row of a CSV payload. A line break in quotes ends no row, and
 * empty lines are left out. A broken row is a bad record of its own.
 *
 * @param <T> the type of the values
 */
@PublicEvolving
public final class CsvSplitter<T> extends Splitter<T> {
  private static final long serialVersionUID = 1L;

  private final byte[] delimiter;
  private final byte[] quote;
  private final byte[] escape;
  private final boolean comments;

  private CsvSplitter(
      KinesisDeserializer<T> inner,
      byte[] delimiter,
      byte[] quote,
      byte[] escape,
      boolean comments) {
    super(inner);
    this.delimiter = delimiter;
    this.quote = quote;
    this.escape = escape;
    this.comments = comments;
  }

  /** Gives the schema each row. */
  public static <T> CsvSplitter<T> around(DeserializationSchema<T> schema) {
    return around(KinesisDeserializer.of(schema));
  }

  /** Gives the deserializer each row, with its record's metadata. */
  public static <T> CsvSplitter<T> around(KinesisDeserializer<T> deserializer) {
    return new CsvSplitter<>(deserializer, utf8(','), utf8('"'), new byte[0], false);
  }

  /** A copy for fields that are parted by this, in place of a comma. */
  public CsvSplitter<T> withFieldDelimiter(char character) {
    return new CsvSplitter<>(inner, utf8(character), quote, escape, comments);
  }

  /** A copy for fields that are quoted with this, in place of a double quote. */
  public CsvSplitter<T> withQuoteCharacter(char character) {
    return new CsvSplitter<>(inner, delimiter, utf8(character), escape, comments);
  }

  /** A copy for fields that are never quoted. */
  public CsvSplitter<T> withoutQuoteCharacter() {
    return new CsvSplitter<>(inner, delimiter, new byte[0], escape, comments);
  }

  /** A copy for fields in which this makes the next character plain text. */
  public CsvSplitter<T> withEscapeCharacter(char character) {
    return new CsvSplitter<>(inner, delimiter, quote, utf8(character), comments);
  }

  /** A copy that leaves out the lines that start with {@code #}. */
  public CsvSplitter<T> withComments() {
    return new CsvSplitter<>(inner, delimiter, quote, escape, true);
  }

  @Internal
  @Override
  protected Pieces pieces(byte[] text) {
    return new CsvPieces(text, delimiter, quote, escape, comments);
  }

  private static byte[] utf8(char character) {
    return String.valueOf(character).getBytes(UTF_8);
  }
}
