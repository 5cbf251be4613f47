package io.kinesisefo.cli.savepoint;

import static java.util.Comparator.comparingInt;

import io.kinesisefo.enumerator.EnumeratorState;
import io.kinesisefo.state.EnumeratorStateSerializer;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.WritableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.flink.runtime.checkpoint.Checkpoints;
import org.apache.flink.util.FileUtils;
import org.apache.flink.util.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Writes a changed copy of a savepoint. It patches the bytes of {@code _metadata}, so whatever it
 * does not change stays exactly as it was.
 *
 * <p>The copy holds every file that it needs and refers to each by its bare name. So it can be
 * moved, and a job that claims it cannot delete a file of the original.
 */
public final class SavepointCopy {
  private static final byte[] NO_HANDLES = new byte[Integer.BYTES];

  private final Savepoint original;
  private final List<Patch> changes = new ArrayList<>();

  /** Bytes that take the place of a span, and the file that they refer to. */
  private static final class Patch {
    final Span span;
    final byte[] bytes;
    final @Nullable StateFile file;

    Patch(Span span, byte[] bytes, @Nullable StateFile file) {
      this.span = span;
      this.bytes = bytes;
      this.file = file;
    }
  }

  public SavepointCopy(Savepoint original) {
    this.original = original;
  }

  /**
   * Gives a source's enumerator this state, and drops its readers'. Its subtasks stay, as they may
   * hold records that were in flight.
   */
  public void replaceSourceState(StoredOperator operator, EnumeratorState state)
      throws IOException {
    EnumeratorStateSerializer serializer = new EnumeratorStateSerializer();
    byte[] payload = serializer.serialize(state);
    ByteArrayOutputStream handle = new ByteArrayOutputStream();
    DataOutputStream out = new DataOutputStream(handle);
    out.writeByte(MetadataReader.INLINE);
    out.writeUTF(operator.id);
    out.writeInt(StoredOperator.HEADER_BYTES + payload.length);
    out.writeInt(StoredOperator.COORDINATOR_VERSION);
    out.writeInt(serializer.getVersion());
    out.writeInt(payload.length);
    out.write(payload);
    changes.add(new Patch(operator.coordinatorHandle, handle.toByteArray(), null));
    operator.lists.forEach(lists -> changes.add(new Patch(lists.handle, NO_HANDLES, null)));
  }

  public void changeId(StoredOperator operator, String id) {
    changes.add(new Patch(operator.idSpan, StringUtils.hexStringToByte(id), null));
  }

  /** Writes a new directory, which appears whole or not at all. */
  public void writeTo(String location) throws IOException {
    Path target =
        Savepoint.localPath(location, "Write to a local directory, and upload that.")
            .toAbsolutePath()
            .normalize();
    refuseUnlessFree(target);
    Path draft = target.resolveSibling("." + target.getFileName() + "-" + UUID.randomUUID());
    Files.createDirectories(draft);
    // Ctrl-C may come while large files are being copied.
    Thread cleanUp = new Thread(() -> FileUtils.deleteDirectoryQuietly(draft.toFile()));
    Runtime.getRuntime().addShutdownHook(cleanUp);
    try {
      write(draft);
      if (original.version < MetadataReader.WITH_UIDS) {
        checkThatFlinkLoads(draft);
      }
      Files.deleteIfExists(target);
      Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      FileUtils.deleteDirectoryQuietly(draft.toFile());
      Runtime.getRuntime().removeShutdownHook(cleanUp);
    }
  }

  private void refuseUnlessFree(Path target) throws IOException {
    Path existing = target;
    while (!Files.exists(existing)) {
      existing = existing.resolve("..").normalize();
    }
    if (existing.toRealPath().startsWith(original.file.toRealPath().getParent())) {
      throw new IOException(
          target + " lies in the savepoint, which is never changed. Name a directory outside it.");
    }
    if (existing.equals(target) && !isEmptyDirectory(target)) {
      throw new IOException(target + " already exists. Remove it, or name a new directory.");
    }
  }

  private static boolean isEmptyDirectory(Path path) throws IOException {
    if (!Files.isDirectory(path)) {
      return false;
    }
    try (Stream<Path> entries = Files.list(path)) {
      return entries.findAny().isEmpty();
    }
  }

  private void write(Path directory) throws IOException {
    List<Patch> patches = new ArrayList<>(changes);
    original.allLists.forEach(lists -> unmerge(lists, patches));
    for (StateFile file : original.files) {
      patches.add(new Patch(file.handle, relativeHandle(file), file));
    }
    patches.sort(comparingInt(patch -> patch.span.start));
    try (OutputStream out =
            new BufferedOutputStream(Files.newOutputStream(directory.resolve(Savepoint.METADATA)));
        WritableByteChannel metadata = Channels.newChannel(out)) {
      int done = 0;
      for (Patch patch : patches) {
        boolean insideADroppedHandle = patch.span.start < done;
        if (!insideADroppedHandle) {
          metadata.write(original.bytes(done, patch.span.start));
          out.write(patch.bytes);
          done = patch.span.end;
          if (patch.file != null) {
            copy(patch.file, directory);
          }
        }
      }
      metadata.write(original.bytes(done, original.size()));
    }
  }

  /** Each segment becomes a file of its own, so its handle no longer names the old directories. */
  private static void unmerge(SubtaskLists lists, List<Patch> patches) {
    if (lists.mergingFields == null) {
      return;
    }
    if (lists.isEmpty()) {
      patches.add(new Patch(lists.handle, NO_HANDLES, null));
      return;
    }
    int type = lists.handle.start + Integer.BYTES;
    patches.add(new Patch(new Span(type, type + 1), new byte[] {MetadataReader.LISTS}, null));
    patches.add(new Patch(lists.mergingFields, new byte[0], null));
  }

  private static byte[] relativeHandle(StateFile file) throws IOException {
    ByteArrayOutputStream handle = new ByteArrayOutputStream();
    DataOutputStream out = new DataOutputStream(handle);
    out.writeByte(MetadataReader.RELATIVE_FILE);
    out.writeUTF(file.copyName());
    out.writeLong(file.length);
    return handle.toByteArray();
  }

  private static void copy(StateFile file, Path directory) throws IOException {
    file.find(); // A name that is found is a valid one.
    Path target = directory.resolve(file.copyName());
    boolean copiedForAnotherHandle = Files.isRegularFile(target);
    if (!copiedForAnotherHandle) {
      try (OutputStream out = Files.newOutputStream(target)) {
        file.copyTo(out);
      }
    }
  }

  /**
   * Flink's loader also reads the parts that {@link MetadataReader} steps over. That of 1.20 is at
   * hand.
   */
  private void checkThatFlinkLoads(Path directory) throws IOException {
    try (DataInputStream in =
        new DataInputStream(
            new BufferedInputStream(Files.newInputStream(directory.resolve(Savepoint.METADATA))))) {
      Checkpoints.loadCheckpointMetadata(
          in, getClass().getClassLoader(), directory.toUri().toString());
    } catch (IOException | RuntimeException e) {
      throw Savepoint.damaged(original.file, e);
    }
  }
}
