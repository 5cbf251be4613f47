package io.kinesisefo.simulation;

import io.kinesisefo.simulation.World.Log;
import java.util.HashMap;
import java.util.Map;

/** A shard's two quotas for reading, counted in records, and what has been read through each. */
public final class Quotas {
  /** For subscriptions, and as much again for polls. 0 means no limit. */
  public int recordsPerSecond;

  /** If it is set, every poll is refused with this error. */
  public String pollError;

  public long eventRecords;
  public long polledRecords;
  public int refusedPolls;

  private final Map<Log, Long> eventsPaidAt = new HashMap<>();
  private final Map<Log, Long> pollsPaidAt = new HashMap<>();

  long millisUntilEvent(Log log, long now) {
    return eventsPaidAt.getOrDefault(log, now) - now;
  }

  void sent(Log log, int records, long now) {
    eventRecords += records;
    eventsPaidAt.put(log, now + millisFor(records));
  }

  /** The most records that a poll may have now: five seconds' worth. */
  int admitPoll(Log log, long now, int withoutQuota) {
    if (pollError != null || now < pollsPaidAt.getOrDefault(log, now)) {
      refusedPolls++;
      throw FakeKinesis.failure(
          pollError != null ? pollError : "ProvisionedThroughputExceededException");
    }
    return recordsPerSecond == 0 ? withoutQuota : 5 * recordsPerSecond;
  }

  void polled(Log log, int records, long now) {
    polledRecords += records;
    pollsPaidAt.put(log, now + millisFor(records));
  }

  private long millisFor(int records) {
    return recordsPerSecond == 0 ? 0 : 1000L * records / recordsPerSecond;
  }
}
