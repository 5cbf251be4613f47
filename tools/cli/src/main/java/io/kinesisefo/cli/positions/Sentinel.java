package io.kinesisefo.cli.positions;

/** What the legacy consumer and KCL store in place of a sequence number, under KCL's names. */
enum Sentinel {
  TRIM_HORIZON,
  LATEST,
  AT_TIMESTAMP,
  SHARD_END
}
