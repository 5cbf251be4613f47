package io.kinesisefo.reader;

import io.kinesisefo.config.SourceConfig;
import io.kinesisefo.event.FirstAnswerEvent;
import io.kinesisefo.kinesis.FailureRules;
import io.kinesisefo.kinesis.Kinesis;
import io.kinesisefo.kinesis.KinesisFailure;
import io.kinesisefo.loop.Loop;
import io.kinesisefo.reader.position.Cursor;
import io.kinesisefo.split.ShardSplit;
import io.kinesisefo.split.StreamInfo;
import java.util.function.Consumer;
import org.apache.flink.api.connector.source.SourceEvent;
import org.jspecify.annotations.Nullable;

/**
 * Tells the enumerator whether any of the subtask's shards answers within source.startup.timeout.
 * Only the enumerator knows whether another subtask's has. Task thread only.
 */
final class FirstAnswer {
  private final SourceConfig config;
  private final Kinesis kinesis;
  private final FailureRules rules;
  private final Loop loop;
  private final Consumer<SourceEvent> enumerator;
  private boolean isAwaited;
  private boolean hasCome;
  private @Nullable StreamInfo stream;
  private @Nullable KinesisFailure lastFailure;

  FirstAnswer(
      SourceConfig config,
      Kinesis kinesis,
      FailureRules rules,
      Loop loop,
      Consumer<SourceEvent> enumerator) {
    this.config = config;
    this.kinesis = kinesis;
    this.rules = rules;
    this.loop = loop;
    this.enumerator = enumerator;
  }

  /** A position may show that the shard has answered in an earlier run. */
  void await(ShardSplit split) {
    if (split.children() != null || Cursor.hasMoved(split.position())) {
      // Flink takes no event from a reader that it has not registered yet.
      loop.execute(this::came);
    } else if (!isAwaited) {
      isAwaited = true;
      loop.schedule(config.startupTimeoutMillis, () -> timedOut(split.streamArn()));
    }
  }

  void calls(StreamInfo called) {
    stream = called;
  }

  void failed(StreamInfo called, KinesisFailure failure) {
    stream = called;
    lastFailure = failure;
  }

  void came() {
    if (!hasCome) {
      hasCome = true;
      enumerator.accept(new FirstAnswerEvent(null));
    }
  }

  private void timedOut(String streamArn) {
    if (!hasCome) {
      enumerator.accept(new FirstAnswerEvent(failure(streamArn)));
    }
  }

  private String failure(String streamArn) {
    if (stream == null) {
      return ("Cannot read " + streamArn + ". Its consumer was not ACTIVE within ")
          + "source.startup.timeout, and the JobManager's log says why. If the stream has all the "
          + "consumers that it is allowed, deregister one, or set source.reader.type to POLLING.";
    }
    String missing = "No shard had an answer from " + kinesis.dataHost(stream.arn);
    return rules.startupTimedOut(stream.arn, missing, lastFailure);
  }
}
