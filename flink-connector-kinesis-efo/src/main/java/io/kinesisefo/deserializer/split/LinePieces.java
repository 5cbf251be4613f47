package io.kinesisefo.deserializer.split;

import org.apache.flink.annotation.Internal;

/** The lines that are not empty, without their endings. */
@Internal
public final class LinePieces extends Pieces {
  public LinePieces(byte[] text) {
    super(text);
  }

  @Override
  boolean next() {
    start = nextLine(end);
    end = endOfLine(start);
    return start < end;
  }
}
