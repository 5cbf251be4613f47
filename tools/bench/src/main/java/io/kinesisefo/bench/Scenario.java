package io.kinesisefo.bench;

import static io.kinesisefo.KinesisEfoOptions.ReaderType.EFO;
import static io.kinesisefo.KinesisEfoOptions.ReaderType.POLLING;
import static io.kinesisefo.bench.Contender.APACHE;
import static io.kinesisefo.bench.Contender.APACHE_TUNED;
import static io.kinesisefo.bench.Contender.FLOOR;
import static io.kinesisefo.bench.Contender.IN_MEMORY;
import static io.kinesisefo.bench.Contender.OURS;
import static io.kinesisefo.bench.Contender.OURS_TUNED;

import io.kinesisefo.bench.enumerator.EnumeratorGrowth;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** What the benchmark runs, and on which sources. */
@SuppressWarnings("ImmutableEnumChecker") // The lists are immutable, and workloads hold no state.
enum Scenario {
  CATCH_UP(
      "A backlog of 30 s beside a producer at 1 MB/s, 2 shards",
      "source.efo.poll-when-behind=5s",
      Workloads::catchUp,
      OURS,
      OURS_TUNED,
      APACHE),
  ALIGNED(
      "An aligned backlog of 10 KB records, 48 uneven shards",
      "source.reader.buffer-size=512mb",
      Workloads::aligned,
      OURS,
      OURS_TUNED),
  POLLING_100B(
      "Polling, backlog of 100-byte records",
      trial -> Workloads.backlog(trial, POLLING, 12, 3_600_000, 100, 1),
      OURS,
      APACHE,
      FLOOR),
  POLLING_1KB(
      "Polling, backlog of 1 KB records",
      trial -> Workloads.backlog(trial, POLLING, 48, 1_920_000, 1000, 1),
      OURS,
      APACHE,
      FLOOR),
  STEADY("EFO, 64 shards, each 10 events/s of 20 records", Workloads::steady, OURS, APACHE, FLOOR),
  BACKLOG_100B(
      "EFO, backlog of 100-byte records",
      trial -> Workloads.backlog(trial, EFO, 12, 4_200_000, 100, 1),
      OURS,
      APACHE,
      FLOOR),
  BACKLOG_1KB(
      "EFO, backlog of 1 KB records",
      trial -> Workloads.backlog(trial, EFO, 32, 1_100_000, 1000, 1),
      OURS,
      APACHE,
      FLOOR),
  IDLE(
      "200 quiet shards",
      "source.watermark.delay=5s",
      Workloads::idle,
      OURS,
      OURS_TUNED,
      APACHE,
      APACHE_TUNED,
      FLOOR),
  SQL("SQL with JSON and metadata columns", Workloads::sql, OURS, IN_MEMORY),
  LATENCY(
      "Write to emit, 50 records/s",
      "source.watermark.delay=5s",
      trial -> Workloads.latency(trial, 16, 16, 50, 100),
      OURS,
      OURS_TUNED,
      APACHE,
      APACHE_TUNED),
  LOADED(
      "Write to emit, 10,000 records/s of 1 KB",
      "source.watermark.delay=5s",
      trial -> Workloads.latency(trial, 16, 16, 10_000, 1000),
      OURS,
      OURS_TUNED,
      APACHE,
      APACHE_TUNED),
  HANDOFF("Start of a child shard", Workloads::handoff, OURS, APACHE),
  BLOCKED("200 blocked shards", Workloads::blocked, OURS, APACHE),
  ONE_STREAM(
      "Start of 1 stream with 237 shards", trial -> Workloads.start(trial, 1, 237), OURS, APACHE),
  // Apache's source reads one stream, and 196 of it overwhelm a small machine.
  MANY_STREAMS(
      "Start of 196 streams with 237 shards", trial -> Workloads.start(trial, 196, 237), OURS),
  GENERATIONS(EnumeratorGrowth.GENERATIONS),
  STREAMS(EnumeratorGrowth.STREAMS),
  SUBTASKS(EnumeratorGrowth.SUBTASKS),
  HOT_SHARD(
      "Write to emit, 1 shard at 1,000 records/s among 200 idle",
      "source.watermark.delay=5s",
      trial -> Workloads.latency(trial, 201, 1, 1000, 1000),
      OURS,
      OURS_TUNED,
      APACHE),

  // Neither Apache's source nor the floor unpacks aggregates.
  KPL(
      "EFO, backlog of KPL aggregates, 100 records of 100 bytes each",
      trial -> Workloads.backlog(trial, EFO, 48, 14_000_000, 100, 100),
      OURS),
  SHARDS_1000("1,000 shards on one subtask", trial -> Workloads.wide(trial, 1000), OURS, APACHE),
  SHARDS_2000("2,000 shards on one subtask", trial -> Workloads.wide(trial, 2000), OURS, APACHE),
  SHARDS_10000("10,000 shards on one subtask", trial -> Workloads.wide(trial, 10_000), OURS);

  /** What runs unless others are named: all that come before {@link #HOT_SHARD}. */
  static final Set<Scenario> DEFAULT = EnumSet.range(CATCH_UP, SUBTASKS);

  final String title;

  /** What {@link Contender#OURS_TUNED} sets, as key=value, if it takes part. */
  final String option;

  final Workload workload;
  final List<Contender> contenders;

  Scenario(String title, Workload workload, Contender... contenders) {
    this(title, "", workload, contenders);
  }

  Scenario(String title, String option, Workload workload, Contender... contenders) {
    this.option = option;
    this.title = title;
    this.workload = workload;
    this.contenders = List.of(contenders);
  }

  Scenario(EnumeratorGrowth growth) {
    this(growth.title(), trial -> Workloads.enumerator(trial, growth), OURS);
  }

  /** The name on the command line. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** Drives one run, and returns what it measured. */
  interface Workload {
    Map<Measure, Double> run(Trial trial) throws Exception;
  }
}
