package io.kinesisefo.kinesis;

import io.kinesisefo.loop.Loop;
import io.kinesisefo.split.Arn;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.annotation.Internal;

/** Spaces out a call whose rate Kinesis limits for a whole account in a region. */
@Internal
public final class CallPacer {
  private final Map<String, Long> nextByAccount = new HashMap<>();
  private final Loop loop;
  private final long intervalMillis;

  public CallPacer(Loop loop, int callsPerSecond) {
    this.loop = loop;
    this.intervalMillis = 1000 / callsPerSecond;
  }

  /** Books the next free moment for a call on this stream, and returns the wait until then. */
  public long book(String streamArn) {
    Arn arn = Arn.of(streamArn);
    String account = arn.region() + arn.account();
    long now = loop.now();
    long at = Math.max(now, nextByAccount.getOrDefault(account, now));
    nextByAccount.put(account, at + intervalMillis);
    return at - now;
  }
}
