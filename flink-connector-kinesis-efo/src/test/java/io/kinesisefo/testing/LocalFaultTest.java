package io.kinesisefo.testing;

import io.kinesisefo.emulator.EmulatedStream;
import io.kinesisefo.emulator.Faults;
import io.kinesisefo.emulator.KinesisEmulator;
import io.kinesisefo.emulator.KinesisEmulatorExtension;
import io.kinesisefo.emulator.Rule;
import io.kinesisefo.emulator.Settings;
import io.kinesisefo.testing.LocalSource.Snapshot;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Gives each test an emulator with a stream of one shard, to read without a cluster. */
public abstract class LocalFaultTest {
  public static final String SUBSCRIBE = "SubscribeToShard";
  public static final String NOT_FOUND = "ResourceNotFoundException";
  public static final String INVALID = "InvalidArgumentException";
  public static final String POLLING = "source.reader.type=POLLING";

  private static final AtomicInteger NAMES = new AtomicInteger(1000);

  @RegisterExtension protected static final Warnings WARNINGS = new Warnings();

  @RegisterExtension
  protected final KinesisEmulatorExtension kinesis =
      new KinesisEmulatorExtension(Settings.aws().shortWaits());

  public final Traffic traffic = new Traffic();
  public KinesisEmulator emulator;
  public Faults faults;
  public EmulatedStream stream;
  public String shard;

  @BeforeEach
  void createStream() {
    emulator = kinesis.get();
    faults = emulator.faults();
    stream = emulator.createStream("events" + NAMES.incrementAndGet(), 1);
    shard = stream.openShardIds().get(0);
  }

  protected LocalSource start(String... options) throws Exception {
    return new LocalSource(Sources.of(emulator, stream, options));
  }

  protected LocalSource restore(Snapshot snapshot, String... options) throws Exception {
    return new LocalSource(Sources.of(emulator, stream, options), snapshot);
  }

  /** Starts a job, and takes a snapshot right after this many records. */
  protected Snapshot snapshotAfter(int records, String... options) throws Exception {
    try (LocalSource source = start(options)) {
      return source.runUntilEmitted(records).snapshot();
    }
  }

  /** Writes more records, and returns all that the source has emitted once it has the last. */
  protected List<String> writeAndRead(LocalSource source, int records) throws Exception {
    List<String> written = traffic.write(stream, records).written();
    String last = written.get(written.size() - 1);
    return source.runUntil(() -> source.emitted().contains(last)).emitted();
  }

  /** What was written, without the first records. */
  protected List<String> writtenAfter(int records) {
    return traffic.written().subList(records, traffic.written().size());
  }

  protected Rule refuse(int times, String operation, String errorType) {
    return faults.atomically(f -> f.refuse(operation, errorType).times(times));
  }

  protected int calls(String operation) {
    return emulator.calls(operation).size();
  }

  /** What the connector has warned of about this test's stream. */
  protected List<String> warnings() {
    return WARNINGS.mentioning(stream.name());
  }
}
