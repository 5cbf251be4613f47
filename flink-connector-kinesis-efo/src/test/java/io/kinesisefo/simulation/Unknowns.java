package io.kinesisefo.simulation;

/** One answer to each open question about Kinesis. The source must be right under all of them. */
public final class Unknowns {
  boolean expiredShardsLinger;
  boolean refusesTrimmedNumbers;
  boolean cancelFreesShard;
  boolean continuationsSortLow;
  public boolean zeroLagWithRecords;
  public boolean closedShardsLagFromTheirEnd;

  /** As LocalStack does: a quiet shard's continuation number is 0, which is then not found. */
  boolean zeroContinuations;

  /** As some older emulators do: neither feed names a closed shard's children. */
  public boolean neverNamesChildren;

  void choose(Timeline time) {
    expiredShardsLinger = time.chance(50);
    refusesTrimmedNumbers = time.chance(50);
    cancelFreesShard = time.chance(50);
    continuationsSortLow = time.chance(30);
    zeroLagWithRecords = time.chance(30);
    closedShardsLagFromTheirEnd = time.chance(50);
    zeroContinuations = time.chance(5);
    neverNamesChildren = time.chance(2);
  }
}
