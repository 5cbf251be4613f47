package io.kinesisefo.upgrade;

import io.kinesisefo.emulator.EmulatedStream;
import io.kinesisefo.emulator.StoredRecord;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * The committed savepoints, each with the history of its streams. A history must never change,
 * since savepoints of released formats point into it. Add a new fixture instead.
 */
enum Fixture {
  INSIDE_AGGREGATE {
    @Override
    List<String> begin(History history) {
      EmulatedStream orders = history.create("us-east-1", "orders", 1);
      history.write(orders, 3);
      history.aggregate(orders, 100);
      return List.of();
    }
  },

  /** Shard 0 has been read to its end, and shard 1 has not. */
  HALF_DONE_MERGE {
    @Override
    List<String> begin(History history) {
      history.write(history.create("us-east-1", "orders", 2), 20);
      return List.of();
    }

    @Override
    void goOn(History history) {
      EmulatedStream orders = history.streams.get(0);
      history.write(orders, 20);
      orders.merge(FIRST, SECOND);
      history.write(orders, 20);
    }
  },

  /** A reader has seen the end of shard 0, and the enumerator has not heard of it. */
  UNACKNOWLEDGED_END {
    @Override
    List<String> begin(History history) {
      EmulatedStream orders = history.create("us-east-1", "orders", 2);
      history.write(orders, 20);
      orders.split(FIRST);
      history.write(orders, 20);
      return List.of();
    }
  },

  /** A reader has handed shard 0 over, and the enumerator has not taken it back. */
  HALF_DONE_MOVE {
    @Override
    List<String> begin(History history) {
      history.write(history.create("us-east-1", "orders", 2), 20);
      return List.of();
    }
  },

  /** That move is done, so the enumerator counts it. A placeholder has named the consumer. */
  FINISHED_MOVE {
    @Override
    List<String> begin(History history) {
      HALF_DONE_MOVE.begin(history);
      return List.of("source.efo.consumer.name=flink-{job_id}");
    }
  },

  /** Inside an aggregate, with one of its later user records and one whole record to skip. */
  SKIPS {
    @Override
    List<String> begin(History history) {
      INSIDE_AGGREGATE.begin(history);
      history.write(history.streams.get(0), 3);
      history.expected.remove(3 + 100 + 1);
      history.expected.remove(3 + 90);
      return List.of();
    }
  },

  /** The second stream's shards have had heartbeats, and one of them no record. */
  SEVERAL_STREAMS {
    @Override
    List<String> begin(History history) {
      EmulatedStream orders = history.create("us-east-1", "orders", 2);
      EmulatedStream clicks = history.create("eu-west-1", "clicks", 2);
      history.write(orders, 20);
      history.write(clicks, 1);
      return List.of("stream.arn=" + orders.arn() + ";" + clicks.arn());
    }
  },

  /** Two ranges in each of two shards. */
  REPLAY {
    @Override
    List<String> begin(History history) {
      EmulatedStream orders = history.create("us-east-1", "orders", 2);
      history.write(orders, 200);
      history.expected.clear();
      List<String> ranges = new ArrayList<>();
      for (String shard : orders.openShardIds()) {
        for (int first : new int[] {5, 50}) {
          List<StoredRecord> range = orders.records(shard).subList(first, first + 30);
          range.forEach(record -> history.expected.add(History.valueOf(record)));
          String from = range.get(0).sequenceNumber();
          ranges.add(String.join(",", orders.arn(), shard, from, range.get(29).sequenceNumber()));
        }
      }
      return List.of("source.replay.ranges=" + String.join(";", ranges));
    }
  },

  /** A table's source, with no other state in the job. */
  SQL {
    @Override
    List<String> begin(History history) {
      history.write(history.create("us-east-1", "orders", 2), 20);
      return List.of();
    }
  };

  static final Path ROOT = Path.of("src/test/resources/savepoints");
  static final String FIRST = "shardId-000000000000";
  static final String SECOND = "shardId-000000000001";

  /** Writes what there was before the job started, and returns the job's own options. */
  abstract List<String> begin(History history);

  /** Writes what came while the job ran. */
  void goOn(History history) {}

  /** Rebuilds the streams as they were an hour after the savepoint, and returns the options. */
  List<String> rebuild(History history) {
    List<String> options = begin(history);
    goOn(history);
    history.emulator.shiftClock(Duration.ofHours(1));
    return options;
  }

  String directory() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
