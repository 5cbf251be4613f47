package io.kinesisefo.enumerator.assigner;

import io.kinesisefo.loop.Unsupported;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What no public interface tells an enumerator: how its job checkpoints, and whether it is a part
 * of a HybridSource. It looks behind the context, which is alike on Flink 1.20 and 2.x.
 */
@Internal
public final class FlinkJob {
  private static final Logger LOG = LoggerFactory.getLogger(FlinkJob.class);

  private static final String HYBRID_PACKAGE = "org.apache.flink.connector.base.source.hybrid";

  /** How a job checkpoints. */
  public enum Checkpointing {
    /** When one completes, all records from before its barrier have been processed. */
    ALIGNED,
    UNALIGNED,
    /** A streaming job that takes none, apart from savepoints. */
    NONE,
    BATCH,
    UNKNOWN
  }

  private FlinkJob() {}

  /** The context of the HybridSource that this one is a part of, or null. */
  public static @Nullable SplitEnumeratorContext<?> hybridOf(SplitEnumeratorContext<?> context) {
    if (!context.getClass().getPackageName().equals(HYBRID_PACKAGE)) {
      return null;
    }
    try {
      return (SplitEnumeratorContext<?>) read(context, "realContext");
    } catch (ReflectiveOperationException e) {
      throw Unsupported.flink("cannot be a part of this HybridSource", e);
    }
  }

  /** Flink knows it once the enumerator is started. */
  public static Checkpointing checkpointing(SplitEnumeratorContext<?> context) {
    try {
      SplitEnumeratorContext<?> hybrid = hybridOf(context);
      Object coordinators = call(hybrid != null ? hybrid : context, "getCoordinatorContext");
      Object checkpoints = call(coordinators, "getCheckpointCoordinator");
      if (checkpoints == null) {
        return Checkpointing.BATCH;
      }
      // A HybridSource calls all its parts but the last a backlog, which may have its own interval.
      boolean isBacklog =
          hybrid != null
              && (int) read(context, "sourceIndex") < (int) read(context, "sourceSize") - 1;
      String interval = isBacklog ? "baseIntervalDuringBacklog" : "baseInterval";
      if (read(checkpoints, interval).equals(Long.MAX_VALUE)) {
        return Checkpointing.NONE;
      }
      return (Boolean) read(checkpoints, "unalignedCheckpointsEnabled")
          ? Checkpointing.UNALIGNED
          : Checkpointing.ALIGNED;
    } catch (ReflectiveOperationException e) {
      if (context.currentParallelism() > 1) {
        LOG.warn(
            "Cannot tell how the job checkpoints ({}). A merge's child waits for a checkpoint unless"
                + " source.shard.handoff is IMMEDIATE, and only source.shard.balancing moves shards.",
            e.toString());
      }
      return Checkpointing.UNKNOWN;
    }
  }

  private static Object read(Object owner, String name) throws ReflectiveOperationException {
    Field field = owner.getClass().getDeclaredField(name);
    field.setAccessible(true);
    return field.get(owner);
  }

  private static Object call(Object owner, String name) throws ReflectiveOperationException {
    Method method = owner.getClass().getDeclaredMethod(name);
    method.setAccessible(true);
    return method.invoke(owner);
  }
}
