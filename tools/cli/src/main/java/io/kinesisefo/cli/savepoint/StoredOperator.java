package io.kinesisefo.cli.savepoint;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.commons.codec.digest.MurmurHash3;
import org.jspecify.annotations.Nullable;

/** One operator of a savepoint. Flink stores no class name, so only its state says what it is. */
public final class StoredOperator {
  /**
   * Three numbers precede a source's payloads: {@link #COORDINATOR_VERSION} or, for a split, the
   * element's length; the serializer's version; and the payload's length.
   */
  public static final int HEADER_BYTES = 3 * Integer.BYTES;

  public static final int COORDINATOR_VERSION = 1;

  /** 32 hexadecimal digits, as Flink prints it. */
  public final String id;

  /** Empty unless Flink 2.x wrote the savepoint. */
  public final String uid;

  public final int parallelism;

  /** Of each subtask that has operator state. */
  public final List<SubtaskLists> lists;

  final Span idSpan;
  final Span coordinatorHandle;
  private final @Nullable StoredBytes coordinator;

  StoredOperator(
      String id,
      String uid,
      int parallelism,
      List<SubtaskLists> lists,
      Span idSpan,
      Span coordinatorHandle,
      @Nullable StoredBytes coordinator) {
    this.id = id;
    this.uid = uid;
    this.parallelism = parallelism;
    this.lists = List.copyOf(lists);
    this.idSpan = idSpan;
    this.coordinatorHandle = coordinatorHandle;
    this.coordinator = coordinator;
  }

  /** The id that Flink derives from a uid. */
  public static String idOf(String uid) {
    long[] hash = MurmurHash3.hash128x64(uid.getBytes(UTF_8));
    return String.format("%016x%016x", Long.reverseBytes(hash[0]), Long.reverseBytes(hash[1]));
  }

  /** Null for an operator without a coordinator. Every FLIP-27 source has one. */
  public @Nullable ByteBuffer coordinatorState() throws IOException {
    return coordinator == null ? null : coordinator.load();
  }

  public boolean hasList(String name) {
    return lists.stream().anyMatch(subtask -> subtask.names().contains(name));
  }
}
