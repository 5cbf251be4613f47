package io.kinesisefo.deserializer.split;

import org.apache.flink.annotation.Internal;

/** A cursor over the pieces of a payload in UTF-8. It keeps no list, whatever their number. */
@Internal
public abstract class Pieces {
  final byte[] text;

  /** The piece that {@link #next} found runs from here to just before {@link #end}. */
  int start;

  int end;

  Pieces(byte[] text) {
    this.text = text;
  }

  /** Moves to the next piece, if there is one. */
  abstract boolean next();

  /** Skips a byte order mark. Files that were joined have one each. */
  final int pastMark(int at) {
    boolean mark =
        at + 2 < text.length
            && text[at] == (byte) 0xEF
            && text[at + 1] == (byte) 0xBB
            && text[at + 2] == (byte) 0xBF;
    return mark ? at + 3 : at;
  }

  /** Skips empty lines. */
  final int nextLine(int from) {
    int at = pastMark(from);
    while (at < text.length && isLineBreak(text[at])) {
      at = pastMark(at + 1);
    }
    return at;
  }

  final int endOfLine(int from) {
    int at = from;
    while (at < text.length && !isLineBreak(text[at])) {
      at++;
    }
    return at;
  }

  static boolean isLineBreak(byte b) {
    return b == '\n' || b == '\r';
  }
}
