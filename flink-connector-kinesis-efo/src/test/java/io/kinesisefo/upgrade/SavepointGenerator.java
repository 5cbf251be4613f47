package io.kinesisefo.upgrade;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.kinesisefo.emulator.EmulatedStream;
import io.kinesisefo.emulator.Rule;
import io.kinesisefo.emulator.ShardInfo;
import io.kinesisefo.event.ReaderUpdateEvent;
import io.kinesisefo.event.SplitFinishedEvent;
import io.kinesisefo.event.SplitHandedOverEvent;
import io.kinesisefo.split.ShardSplit;
import io.kinesisefo.state.FieldReader;
import io.kinesisefo.testing.ClusterTest;
import io.kinesisefo.testing.Job;
import io.kinesisefo.testing.Sources;
import io.kinesisefo.upgrade.ApacheLayout.Part;
import io.kinesisefo.upgrade.ApacheLayout.Release;
import java.io.IOException;
import java.io.Serializable;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.runtime.util.EnvironmentInformation;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Writes the savepoint fixtures of the current format. Only tools/build/savepoints runs it. */
class SavepointGenerator extends ClusterTest {
  private static final AtomicInteger ENDS = new AtomicInteger();

  private static final AtomicInteger HAND_OVERS = new AtomicInteger();
  private static volatile SplitEnumeratorContext<?> context;

  @TempDir private Path scratch;
  private History history;

  @BeforeEach
  void stopTheClock() {
    history = new History(kinesis.get());
    ENDS.set(0);
  }

  @ParameterizedTest
  @EnumSource(names = {"INSIDE_AGGREGATE", "REPLAY"})
  void stopsEarly(Fixture fixture) throws Exception {
    try (Job job =
        new Job(begin(fixture)).through(values -> values.map(SavepointGenerator::slowly)).start()) {
      job.await(() -> job.read().size() >= 10);
      keep(fixture, Savepoints.stop(job, scratch));
      assertThat(job.read()).hasSizeLessThan(history.expected.size() / 2);
    }
  }

  /** It polls, as heartbeats would take numbers from between the records. */
  @Test
  void halfDoneMerge() throws Exception {
    Fixture fixture = Fixture.HALF_DONE_MERGE;
    try (Job job = new Job(watched(begin(fixture, "source.reader.type=POLLING"), true)).start()) {
      job.await(() -> job.read().size() == history.expected.size());
      Rule stall =
          history
              .emulator
              .faults()
              .atomically(f -> f.refuse("GetRecords", "InternalFailure").forShard(Fixture.SECOND));
      job.await(() -> stall.hits() > 0);
      fixture.goOn(history);
      job.await(() -> ENDS.get() == 1);
      keep(fixture, Savepoints.stop(job, scratch));
    }
  }

  @Test
  void unacknowledgedEnd() throws Exception {
    try (Job job = new Job(watched(begin(Fixture.UNACKNOWLEDGED_END), false)).start()) {
      int second = history.streams.get(0).records(Fixture.SECOND).size();
      int first = history.streams.get(0).records(Fixture.FIRST).size();
      job.await(() -> ENDS.get() == 1 && job.read().size() == first + second);
      keep(Fixture.UNACKNOWLEDGED_END, Savepoints.stop(job, scratch));
    }
  }

  @Test
  void halfDoneMove() throws Exception {
    try (Job job = new Job(watched(begin(Fixture.HALF_DONE_MOVE), true)).start()) {
      job.await(() -> job.read().size() == history.expected.size());
      ReaderUpdateEvent request = new ReaderUpdateEvent();
      request.handOver.put(ShardSplit.id(history.streams.get(0).arn(), 0, Fixture.FIRST), 1L);
      context.sendEventToSourceReader(0, request);
      job.await(() -> HAND_OVERS.get() == 1);
      keep(Fixture.HALF_DONE_MOVE, Savepoints.stop(job, scratch));
    }
  }

  /** A restore takes the shard back. It starts from a released fixture, which never changes. */
  @Test
  void finishedMove() throws Exception {
    Path halfDone = Fixture.ROOT.resolve("101/flink-1.20/half-done-move");
    try (Job job =
        new Job(begin(Fixture.FINISHED_MOVE)).from(halfDone.toUri().toString()).start()) {
      job.await(() -> history.emulator.openSubscriptions() == 2);
      keep(Fixture.FINISHED_MOVE, Savepoints.stop(job, scratch));
    }
  }

  @Test
  void severalStreams() throws Exception {
    try (Job job = new Job(begin(Fixture.SEVERAL_STREAMS)).start()) {
      job.await(() -> job.read().size() == history.expected.size());
      EmulatedStream clicks = history.streams.get(1);
      for (String shard : List.of(Fixture.FIRST, Fixture.SECOND)) {
        String before = clicks.lastContinuation(shard);
        job.await(
            () -> !String.valueOf(before).equals(String.valueOf(clicks.lastContinuation(shard))));
      }
      keep(Fixture.SEVERAL_STREAMS, Savepoints.stop(job, scratch));
    }
  }

  @Test
  void sql() throws Exception {
    Fixture.SQL.begin(history);
    Map<String, String> options = Sources.options(history.emulator, history.streams.get(0));
    try (SqlJob job = new SqlJob(options, Map.of("parallelism.default", "2"))) {
      job.await(history.expected.size());
      keep(Fixture.SQL, job.savepoint(scratch));
    }
  }

  /** For the command line's tests. Shard 0 has split into 3 and 4, and 1 into 5 and 6. */
  @ParameterizedTest
  @EnumSource(names = {"V5_0", "V5_1_AND_6"})
  void apacheLayout(Release release) throws Exception {
    EmulatedStream orders = history.create("us-east-1", "orders", 3);
    history.write(orders, 20);
    orders.split(Fixture.FIRST);
    orders.split(Fixture.SECOND);
    List<ShardInfo> shards = orders.shards();
    Part first = ApacheLayout.after(orders.records(Fixture.FIRST).get(0).sequenceNumber());
    Part second = ApacheLayout.after(orders.records(Fixture.SECOND).get(0).sequenceNumber());
    ApacheLayout state =
        new ApacheLayout(release, orders.arn())
            .lastSeen(shards.get(4).shardId())
            .reading(shards.get(0), first)
            .assigned(shards.get(1))
            .finishedByReader(shards.get(1), second)
            .reading(shards.get(2), ApacheLayout.at(history.emulator.now()))
            .waiting(shards.get(3), ApacheLayout.TRIM_HORIZON)
            .waiting(shards.get(4), ApacheLayout.TRIM_HORIZON);
    String savepoint = StoredBytesSource.savepoint(state, scratch);
    keep("apache-layout", "split-" + release.splitVersion, savepoint);
  }

  private Source<String, ?, ?> begin(Fixture fixture, String... more) {
    List<String> options = new ArrayList<>(fixture.begin(history));
    options.addAll(List.of(more));
    return Sources.of(history.emulator, history.streams.get(0), options.toArray(String[]::new));
  }

  private void keep(Fixture fixture, String savepoint) throws IOException {
    keep(String.valueOf(FieldReader.VERSION), fixture.directory(), savepoint);
  }

  /** Small state lies inside the one file, under unused names that tell where it was written. */
  private void keep(String format, String name, String savepoint) throws IOException {
    Path written = Path.of(URI.create(savepoint));
    assertThat(written.toFile().list()).containsExactly("_metadata");
    String bytes = Files.readString(written.resolve("_metadata"), ISO_8859_1);
    String place = scratch.toString();
    String flink = EnvironmentInformation.getVersion().replaceFirst("\\.\\d+$", "");
    Path target = Fixture.ROOT.resolve(Path.of(format, "flink-" + flink, name, "_metadata"));
    Files.createDirectories(target.getParent());
    Files.writeString(
        target, bytes.replace(place, "/" + "_".repeat(place.length() - 1)), ISO_8859_1);
  }

  private static String slowly(String value) throws InterruptedException {
    Thread.sleep(50);
    return value;
  }

  /** The source, with its shards' ends counted and, unless they are delivered, lost. */
  @SuppressWarnings("unchecked")
  private static Source<String, ?, ?> watched(Source<String, ?, ?> source, boolean deliver) {
    return new EndWatcher(source, deliver).as(Source.class);
  }

  private static final class EndWatcher implements InvocationHandler, Serializable {
    private static final long serialVersionUID = 1L;
    private final Object target;
    private final boolean deliver;

    EndWatcher(Object target, boolean deliver) {
      this.target = target;
      this.deliver = deliver;
    }

    <T> T as(Class<T> type) {
      ClassLoader loader = getClass().getClassLoader();
      return type.cast(Proxy.newProxyInstance(loader, new Class<?>[] {type}, this));
    }

    @Override
    public Object invoke(Object proxy, Method method, Object[] args) throws Exception {
      if (method.getName().equals("handleSourceEvent") && args[1] instanceof SplitFinishedEvent) {
        ENDS.incrementAndGet();
        if (!deliver) {
          return null;
        }
      }
      if (method.getName().equals("createEnumerator")) {
        context = (SplitEnumeratorContext<?>) args[0];
      } else if (method.getName().equals("handleSourceEvent")
          && args[1] instanceof SplitHandedOverEvent) {
        HAND_OVERS.incrementAndGet();
      }
      Object result = method.invoke(target, args);
      return result instanceof SplitEnumerator
          ? new EndWatcher(result, deliver).as(SplitEnumerator.class)
          : result;
    }
  }
}
