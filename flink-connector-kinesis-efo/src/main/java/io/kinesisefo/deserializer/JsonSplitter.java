package io.kinesisefo.deserializer;

import io.kinesisefo.deserializer.split.JsonPieces;
import io.kinesisefo.deserializer.split.Pieces;
import io.kinesisefo.deserializer.split.Splitter;
import org.apache.flink.annotation.Internal;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.api.common.serialization.DeserializationSchema;

/**
 * Gives another deserializer each JSON document of a payload. Documents may follow each other with
 * or without white space, commas or NUL bytes between them, or lie in a top-level array. A broken
 * one is a bad record of its own.
 *
 * @param <T> the type of the values
 */
@PublicEvolving
public final class JsonSplitter<T> extends Splitter<T> {
  private static final long serialVersionUID = 1L;

  private JsonSplitter(KinesisDeserializer<T> inner) {
    super(inner);
  }

  /** Gives the schema each JSON document. */
  public static <T> JsonSplitter<T> around(DeserializationSchema<T> schema) {
    return around(KinesisDeserializer.of(schema));
  }

  /** Gives the deserializer each JSON document, with its record's metadata. */
  public static <T> JsonSplitter<T> around(KinesisDeserializer<T> deserializer) {
    return new JsonSplitter<>(deserializer);
  }

  @Internal
  @Override
  protected Pieces pieces(byte[] text) {
    return new JsonPieces(text);
  }
}
