package io.kinesisefo.kinesis;

import org.apache.flink.annotation.Internal;

/** A batch, with the bounds on when Kinesis made it, and the budget that it holds. */
@Internal
public final class Delivery {
  public final Batch batch;

  /** How much of the byte budget it holds. */
  public final long bytes;

  /** On the service's clock: the batch is no older than this. */
  public final long earliestMillis;

  /** On the service's clock: the batch is no newer than this. */
  public final long latestMillis;

  /** On our clock. */
  public final long receivedAt;

  /** {@code dateMillis} is the response's Date header, which we saw at {@code answeredAt}. */
  public Delivery(Batch batch, long bytes, long dateMillis, long answeredAt, long receivedAt) {
    this.batch = batch;
    this.bytes = bytes;
    this.earliestMillis = dateMillis;
    this.latestMillis = dateMillis + 1000 + (receivedAt - answeredAt);
    this.receivedAt = receivedAt;
  }

  private Delivery(Batch batch, long bytes, Delivery times) {
    this.batch = batch;
    this.bytes = bytes;
    this.earliestMillis = times.earliestMillis;
    this.latestMillis = times.latestMillis;
    this.receivedAt = times.receivedAt;
  }

  /** Another batch with the same times. */
  public Delivery with(Batch other, long otherBytes) {
    return new Delivery(other, otherBytes, this);
  }
}
