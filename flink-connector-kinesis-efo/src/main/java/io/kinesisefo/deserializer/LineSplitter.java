package io.kinesisefo.deserializer;

import io.kinesisefo.deserializer.split.LinePieces;
import io.kinesisefo.deserializer.split.Pieces;
import io.kinesisefo.deserializer.split.Splitter;
import org.apache.flink.annotation.Internal;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.api.common.serialization.DeserializationSchema;

/**
 * Gives another deserializer each line of a payload that is not empty, without its ending. A line
 * that it throws for is a bad record of its own.
 *
 * @param <T> the type of the values
 */
@PublicEvolving
public final class LineSplitter<T> extends Splitter<T> {
  private static final long serialVersionUID = 1L;

  private LineSplitter(KinesisDeserializer<T> inner) {
    super(inner);
  }

  /** Gives the schema each line. */
  public static <T> LineSplitter<T> around(DeserializationSchema<T> schema) {
    return around(KinesisDeserializer.of(schema));
  }

  /** Gives the deserializer each line, with its record's metadata. */
  public static <T> LineSplitter<T> around(KinesisDeserializer<T> deserializer) {
    return new LineSplitter<>(deserializer);
  }

  @Internal
  @Override
  protected Pieces pieces(byte[] text) {
    return new LinePieces(text);
  }
}
