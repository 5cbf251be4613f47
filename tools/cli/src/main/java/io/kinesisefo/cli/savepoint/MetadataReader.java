package io.kinesisefo.cli.savepoint;

import static java.io.ObjectStreamConstants.STREAM_MAGIC;

import com.fasterxml.jackson.databind.util.ByteBufferBackedInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.UTFDataFormatException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.jspecify.annotations.Nullable;

/**
 * Finds the operators, their lists and the files in a {@code _metadata} file, and steps over
 * everything else.
 *
 * <p>Flink's own loader will not do: that of 1.20 refuses what 2.x writes, and it does not say
 * where in the file a handle lies.
 */
final class MetadataReader {
  // Flink's codes for the kinds of handle that are also written.
  static final byte INLINE = 1;
  static final byte LISTS = 4;
  static final byte RELATIVE_FILE = 6;

  /** The first version that only Flink 2.x reads. */
  static final int WITH_UIDS = 5;

  private static final byte MERGED_LISTS = 17;

  private static final int MAGIC = 0x4960672d;
  private static final int OLDEST = 3;

  private static final int WITH_MERGED_CHANNELS = 6;
  private static final int NEWEST = 6;

  /** Flink's deepest is a changelog, whose base has key groups in a file. */
  private static final int MOST_LEVELS = 32;

  /** Each operator, subtask, handle and list element is one. */
  private static final int MOST_ENTRIES = 10_000_000;

  private final Savepoint savepoint;
  private final ByteBuffer rest;
  private final DataInputStream in;
  private int version;
  private int levels;
  private int entries;

  /** Reads one element of a list. */
  private interface Step {
    void run() throws IOException;
  }

  private MetadataReader(Savepoint savepoint) {
    this.savepoint = savepoint;
    rest = savepoint.bytes(0, savepoint.size());
    in = new DataInputStream(new ByteBufferBackedInputStream(rest));
  }

  static void fill(Savepoint savepoint) throws IOException {
    try {
      new MetadataReader(savepoint).operators();
    } catch (EOFException | UTFDataFormatException e) {
      throw Savepoint.damaged(savepoint.file, e);
    }
  }

  private void operators() throws IOException {
    if (in.readInt() != MAGIC) {
      throw new IOException(
          savepoint.file + " is not the _metadata file of a savepoint or checkpoint.");
    }
    version = in.readInt();
    savepoint.version = version;
    if (version > 0 && version < OLDEST) {
      throw new IOException(
          (savepoint.file + " is from Flink 1.10 or older. ")
              + "Restore the job on a later Flink, and take a savepoint there.");
    }
    if (version < OLDEST || version > NEWEST) {
      throw unknown("format version", version);
    }
    skip(Long.BYTES);
    repeat(this::skipMasterState);
    repeat(this::operator);
    boolean endsWithProperties = version > OLDEST;
    if (endsWithProperties ? in.readShort() != STREAM_MAGIC : rest.hasRemaining()) {
      throw new EOFException();
    }
  }

  private void skipMasterState() throws IOException {
    skip(Integer.BYTES);
    skipArray(1);
  }

  private void operator() throws IOException {
    String uid = "";
    if (version >= WITH_UIDS) {
      skipTexts(1);
      uid = in.readUTF();
    }
    int start = position();
    String id = String.format("%016x%016x", in.readLong(), in.readLong());
    Span idSpan = since(start);
    int parallelism = in.readInt();
    // Flink's loader sizes a map by it.
    if (parallelism > KeyGroupRangeAssignment.UPPER_BOUND_MAX_PARALLELISM) {
      throw new EOFException();
    }
    skip(Integer.BYTES);
    start = position();
    StoredBytes coordinator = bytes();
    Span coordinatorHandle = since(start);
    List<SubtaskLists> lists = new ArrayList<>();
    repeat(() -> subtask(lists));
    savepoint.operators.add(
        new StoredOperator(id, uid, parallelism, lists, idSpan, coordinatorHandle, coordinator));
  }

  private void subtask(List<SubtaskLists> managed) throws IOException {
    boolean finished = in.readInt() < 0;
    if (finished) {
      return;
    }
    repeat(() -> managed.add(operatorState()));
    repeat(this::operatorState);
    skipKeyedState();
    skipKeyedState();
    repeat(this::skipChannelState);
    repeat(this::skipChannelState);
  }

  private SubtaskLists operatorState() throws IOException {
    int start = position() - Integer.BYTES;
    int type = in.readByte();
    if (type != 0 && type != LISTS && type != MERGED_LISTS) {
      throw unknown("kind of operator state", type);
    }
    Map<String, List<Long>> offsets = new LinkedHashMap<>();
    if (type == 0) {
      return new SubtaskLists(since(start), null, offsets, null);
    }
    repeat(
        () -> {
          List<Long> list = new ArrayList<>();
          offsets.put(in.readUTF(), list);
          skip(1);
          repeat(() -> list.add(in.readLong()));
        });
    Span mergingFields = null;
    if (type == MERGED_LISTS) {
      int first = position();
      skipTexts(2);
      skip(1);
      mergingFields = since(first);
    }
    StoredBytes bytes = bytes();
    SubtaskLists lists = new SubtaskLists(since(start), mergingFields, offsets, bytes);
    savepoint.allLists.add(lists);
    return lists;
  }

  private @Nullable StoredBytes bytes() throws IOException {
    int handle = position();
    int type = in.readByte();
    switch (type) {
      case 0:
      case 16: // An empty part of a merged file.
        return null;
      case INLINE:
        skipTexts(1);
        int content = position() + Integer.BYTES;
        skipArray(1);
        int end = position();
        return () -> savepoint.bytes(content, end);
      case 2:
        long size = in.readLong();
        return file(handle, in.readUTF(), StateFile.WHOLE, size);
      case 3:
        skipKeyGroups();
        return null;
      case RELATIVE_FILE:
        return file(handle, in.readUTF(), StateFile.WHOLE, in.readLong());
      case 15:
        long start = in.readLong();
        long length = in.readLong();
        skip(Integer.BYTES);
        String merged = in.readUTF();
        skipTexts(1);
        return file(handle, merged, start, length);
      default:
        throw unknown("kind of state file", type);
    }
  }

  private StateFile file(int handle, String location, long start, long length) {
    StateFile file = new StateFile(savepoint.file, since(handle), location, start, length);
    savepoint.files.add(file);
    return file;
  }

  private int position() {
    return rest.position();
  }

  private Span since(int start) {
    return new Span(start, position());
  }

  private void skipKeyedState() throws IOException {
    int type = in.readByte();
    switch (type) {
      case 0:
        return;
      case 3:
      case 7:
      case 12:
        skipKeyGroups();
        skipTexts(type == 12 ? 1 : 0);
        return;
      case 5:
      case 11: // Incremental.
        skip(Long.BYTES);
        skipTexts(1);
        skip(type == 11 ? 16 : 8);
        bytes();
        repeat(this::skipNamedFile);
        repeat(this::skipNamedFile);
        skipTexts(type == 11 ? 1 : 0);
        return;
      case 8:
      case 14: // A changelog's base and increments.
        skip(16);
        repeat(this::skipKeyedState);
        repeat(this::skipKeyedState);
        skip(type == 14 ? 16 : 8);
        skipTexts(1);
        return;
      case 9: // An increment in memory.
        skip(24);
        repeat(
            () -> {
              skip(Integer.BYTES);
              skipArray(1);
            });
        skipTexts(1);
        return;
      case 10:
      case 13: // An increment in files.
        skip(8);
        repeat(
            () -> {
              skip(Long.BYTES);
              bytes();
            });
        skip(16);
        skipTexts(type == 13 ? 2 : 1);
        return;
      default:
        throw unknown("kind of keyed state", type);
    }
  }

  private void skipKeyGroups() throws IOException {
    skip(Integer.BYTES);
    skipArray(Long.BYTES);
    nested(this::bytes);
  }

  private void skipNamedFile() throws IOException {
    skipTexts(1);
    bytes();
  }

  /** The records in flight at an unaligned checkpoint. */
  private void skipChannelState() throws IOException {
    int type = version >= WITH_MERGED_CHANNELS ? in.readByte() : 1;
    if (type == 1 || type == 2) {
      skip(3 * Integer.BYTES);
      skipArray(Long.BYTES);
      skip(Long.BYTES);
      bytes();
    } else if (type == 3 || type == 4) {
      skip(Integer.BYTES + Long.BYTES);
      bytes();
      skipArray(1);
    } else {
      throw unknown("kind of channel state", type);
    }
  }

  /** A negative count marks an operator that has finished. */
  private void repeat(Step step) throws IOException {
    for (int left = in.readInt(); left > 0; left--) {
      if (++entries > MOST_ENTRIES) {
        throw beyondLimit("more than 10 million entries");
      }
      nested(step);
    }
  }

  private void nested(Step step) throws IOException {
    if (++levels > MOST_LEVELS) {
      throw beyondLimit("handles that are nested more than " + MOST_LEVELS + " deep");
    }
    step.run();
    levels--;
  }

  private IOException beyondLimit(String what) {
    return new IOException(savepoint.file + " has " + what + ", which is the limit.");
  }

  private void skipArray(long elementBytes) throws IOException {
    skip(in.readInt() * elementBytes);
  }

  private void skipTexts(int count) throws IOException {
    for (int i = 0; i < count; i++) {
      skip(in.readUnsignedShort());
    }
  }

  private void skip(long count) throws IOException {
    if (count < 0 || count > rest.remaining()) {
      throw new EOFException();
    }
    rest.position(position() + (int) count);
  }

  private IOException unknown(String what, int value) {
    return new IOException(
        (savepoint.file + " has an unknown " + what + ", " + value + ". ")
            + "It is damaged, or from a Flink release outside 1.11 to 2.3.");
  }
}
