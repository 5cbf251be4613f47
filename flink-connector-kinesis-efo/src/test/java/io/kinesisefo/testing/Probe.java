package io.kinesisefo.testing;

import io.kinesisefo.KinesisEfoSource;
import io.kinesisefo.enumerator.EnumeratorState;
import io.kinesisefo.split.ShardSplit;
import java.io.Serializable;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** A test's hand inside a running job. Its copies in the cluster share one state with it. */
public final class Probe implements Serializable {
  private static final Map<UUID, State> STATES = new ConcurrentHashMap<>();

  private final UUID id = UUID.randomUUID();

  /** A step that holds up its task, and the source if it is chained to it, as the test says. */
  public DataStream<String> valve(DataStream<String> values) {
    return values.map(this::pass).returns(Types.STRING);
  }

  public void slowDown(Duration perRecord) {
    state().pauseNanos = perRecord.toNanos();
  }

  public void blockAt(Predicate<String> value) {
    state().blockAt = value;
  }

  public void block() {
    blockAt(value -> true);
  }

  public void unblock() {
    blockAt(value -> false);
  }

  public boolean isBlocking() {
    return state().blocked.get() > 0;
  }

  /** A step that sees all subtasks' records and their joint watermark, as a window would. */
  public DataStream<String> clock(DataStream<String> values) {
    return values.transform("clock", Types.STRING, new Clock(this)).setParallelism(1);
  }

  public long watermark() {
    return state().watermark;
  }

  public List<String> late() {
    return List.copyOf(state().late);
  }

  /**
   * Puts the async calls of a watched enumerator behind the valve. It then has a foreign context.
   */
  public void watchAsyncCalls() {
    state().watchesAsyncCalls = true;
  }

  /** The same source with its calls counted. */
  public Source<String, ShardSplit, EnumeratorState> watch(KinesisEfoSource<String> source) {
    return new Watched(this, source);
  }

  /** How many calls have returned, of a method such as {@code SourceReader.pollNext}. */
  public int calls(String method) {
    return state().calls.getOrDefault(method, 0);
  }

  /** Fails the enumerator at the next checkpoint, which makes Flink fail over globally. */
  public void failEnumerator() {
    state().failing.add("SplitEnumerator.notifyCheckpointComplete");
  }

  private String pass(String value) throws InterruptedException {
    State state = state();
    if (state.blockAt.test(value)) {
      state.blocked.incrementAndGet();
      while (state.blockAt.test(value)) {
        Thread.sleep(5);
      }
      state.blocked.decrementAndGet();
    }
    LockSupport.parkNanos(state.pauseNanos);
    return value;
  }

  @SuppressWarnings("unchecked")
  private <T> T counted(Class<?> type, T target) {
    return (T)
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> {
              String name = type.getSimpleName() + "." + method.getName();
              if (state().failing.remove(name)) {
                throw new IllegalStateException("The test asked for a failure");
              }
              if (name.equals("SplitEnumeratorContext.callAsync")) {
                Callable<?> task = (Callable<?>) arguments[0];
                arguments[0] =
                    (Callable<?>)
                        () -> {
                          pass(name);
                          return task.call();
                        };
              }
              try {
                return method.invoke(target, arguments);
              } catch (InvocationTargetException e) {
                throw e.getCause();
              } finally {
                state().calls.merge(name, 1, Integer::sum);
              }
            });
  }

  private State state() {
    return STATES.computeIfAbsent(id, unused -> new State());
  }

  private static final class State {
    final Map<String, Integer> calls = new ConcurrentHashMap<>();
    final Set<String> failing = ConcurrentHashMap.newKeySet();
    final Queue<String> late = new ConcurrentLinkedQueue<>();
    final AtomicInteger blocked = new AtomicInteger();
    volatile Predicate<String> blockAt = value -> false;
    volatile long pauseNanos;
    volatile boolean watchesAsyncCalls;
    volatile long watermark = Long.MIN_VALUE;
  }

  private static final class Clock extends AbstractStreamOperator<String>
      implements OneInputStreamOperator<String, String> {
    private final Probe probe;

    Clock(Probe probe) {
      this.probe = probe;
    }

    @Override
    public void processElement(StreamRecord<String> record) {
      if (record.getTimestamp() <= probe.watermark()) {
        probe.state().late.add(record.getValue() + " at " + probe.watermark());
      }
      output.collect(record);
    }

    @Override
    public void processWatermark(org.apache.flink.streaming.api.watermark.Watermark mark) {
      probe.state().watermark = mark.getTimestamp();
    }
  }

  private static final class Watched implements Source<String, ShardSplit, EnumeratorState> {
    private final Probe probe;
    private final KinesisEfoSource<String> source;

    Watched(Probe probe, KinesisEfoSource<String> source) {
      this.probe = probe;
      this.source = source;
    }

    @Override
    public Boundedness getBoundedness() {
      return source.getBoundedness();
    }

    @Override
    public SourceReader<String, ShardSplit> createReader(SourceReaderContext context)
        throws Exception {
      return probe.counted(SourceReader.class, source.createReader(context));
    }

    @Override
    public SplitEnumerator<ShardSplit, EnumeratorState> createEnumerator(
        SplitEnumeratorContext<ShardSplit> context) {
      return probe.counted(
          SplitEnumerator.class,
          source.createEnumerator(
              probe.state().watchesAsyncCalls
                  ? probe.counted(SplitEnumeratorContext.class, context)
                  : context));
    }

    @Override
    public SplitEnumerator<ShardSplit, EnumeratorState> restoreEnumerator(
        SplitEnumeratorContext<ShardSplit> context, EnumeratorState state) {
      return probe.counted(SplitEnumerator.class, source.restoreEnumerator(context, state));
    }

    @Override
    public SimpleVersionedSerializer<ShardSplit> getSplitSerializer() {
      return source.getSplitSerializer();
    }

    @Override
    public SimpleVersionedSerializer<EnumeratorState> getEnumeratorCheckpointSerializer() {
      return source.getEnumeratorCheckpointSerializer();
    }
  }
}
