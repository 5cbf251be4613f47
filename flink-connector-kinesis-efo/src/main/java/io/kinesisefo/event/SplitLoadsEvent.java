package io.kinesisefo.event;

import java.io.Serializable;
import java.util.Map;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.connector.source.SourceEvent;

/** From a reader, every few seconds while the load is balanced: the traffic of its splits. */
@Internal
public final class SplitLoadsEvent implements SourceEvent {
  public static final long INTERVAL_MILLIS = 5_000;

  /** A split is reported once its reader has had it for this long. */
  public static final long MEASURING_MILLIS = 4_000;

  private static final long serialVersionUID = 1L;

  /** By split id. */
  public final Map<String, Load> loads;

  public SplitLoadsEvent(Map<String, Load> loads) {
    this.loads = loads;
  }

  /** What arrives in one shard. */
  public static final class Load implements Serializable {
    private static final long serialVersionUID = 1L;

    public final double recordsPerSecond;
    public final double bytesPerSecond;

    public Load(double recordsPerSecond, double bytesPerSecond) {
      this.recordsPerSecond = recordsPerSecond;
      this.bytesPerSecond = bytesPerSecond;
    }
  }
}
