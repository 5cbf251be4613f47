package io.kinesisefo.cli.savepoint;

import com.fasterxml.jackson.databind.util.ByteBufferBackedInputStream;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import org.apache.flink.runtime.state.SnappyStreamCompressionDecorator;
import org.jspecify.annotations.Nullable;

/**
 * One subtask's operator state: named lists, whose elements follow a header that describes their
 * serializers. {@code _metadata} has each element's offset, so the header need not be understood.
 */
public final class SubtaskLists {
  /** Every element starts a frame, but only the first follows the stream's identifier. */
  private static final byte[] SNAPPY_IDENTIFIER = {-1, 6, 0, 0, 's', 'N', 'a', 'P', 'p', 'Y'};

  private static final int WITH_COMPRESSION_FLAG = 6;

  /** Far above a shard's position, which is all that the lists that are read here hold. */
  private static final int MOST_ELEMENT_BYTES = 1 << 16;

  /** The handle, with the count of 1 that precedes it. */
  final Span handle;

  /** The fields that only a handle into a merged file has. */
  final @Nullable Span mergingFields;

  private final Map<String, List<Long>> offsets;
  private final @Nullable StoredBytes stored;

  SubtaskLists(
      Span handle,
      @Nullable Span mergingFields,
      Map<String, List<Long>> offsets,
      @Nullable StoredBytes stored) {
    this.handle = handle;
    this.mergingFields = mergingFields;
    this.offsets = offsets;
    this.stored = stored;
  }

  public Set<String> names() {
    return offsets.keySet();
  }

  boolean isEmpty() {
    return stored == null;
  }

  /** Takes one serialized element. */
  public interface ElementReader {
    void read(byte[] element) throws IOException;
  }

  /**
   * Hands over the elements of one list, each up to where the next begins.
   *
   * @throws EOFException if the offsets do not fit the bytes
   */
  public void forEach(String name, ElementReader reader) throws IOException {
    List<Long> starts = offsets.getOrDefault(name, List.of());
    if (starts.isEmpty()) {
      return;
    }
    ByteBuffer bytes = stored == null ? ByteBuffer.allocate(0) : stored.load();
    DataInputStream header =
        new DataInputStream(new ByteBufferBackedInputStream(bytes.duplicate()));
    boolean compressed = header.readInt() >= WITH_COMPRESSION_FLAG && header.readBoolean();
    NavigableSet<Long> bounds = new TreeSet<>(Set.of((long) bytes.limit()));
    offsets.values().forEach(bounds::addAll);
    if (bounds.first() < 0 || bounds.last() > bytes.limit()) {
      throw new EOFException();
    }
    long previous = -1;
    for (long start : starts) {
      Long end = bounds.higher(start);
      if (start <= previous || end == null || end - start > MOST_ELEMENT_BYTES) {
        throw new EOFException();
      }
      previous = start;
      byte[] element = new byte[(int) (end - start)];
      bytes.position((int) start).get(element);
      reader.read(compressed ? uncompress(element) : element);
    }
  }

  private static byte[] uncompress(byte[] frames) throws IOException {
    try (InputStream in =
        SnappyStreamCompressionDecorator.INSTANCE.decorateWithCompression(
            new SequenceInputStream(
                new ByteArrayInputStream(SNAPPY_IDENTIFIER), new ByteArrayInputStream(frames)))) {
      return in.readNBytes(MOST_ELEMENT_BYTES);
    } catch (IOException | IllegalArgumentException | IndexOutOfBoundsException e) {
      throw (EOFException) new EOFException().initCause(e);
    }
  }
}
