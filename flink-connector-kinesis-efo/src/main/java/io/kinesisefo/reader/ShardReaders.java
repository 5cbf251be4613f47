package io.kinesisefo.reader;

import io.kinesisefo.config.SourceConfig;
import io.kinesisefo.kinesis.FailureRules;
import io.kinesisefo.kinesis.Kinesis;
import io.kinesisefo.loop.Loop;
import io.kinesisefo.loop.SparingLog;
import io.kinesisefo.loss.DataLoss;
import io.kinesisefo.loss.TrimCheck;
import io.kinesisefo.metrics.ReaderMetrics;
import io.kinesisefo.metrics.ShardMetrics;
import io.kinesisefo.reader.emit.Emitter;
import io.kinesisefo.reader.feed.ByteBudget;
import io.kinesisefo.reader.feed.Feeds;
import io.kinesisefo.reader.limit.Limit;
import io.kinesisefo.reader.watermark.ShardWatermark;
import io.kinesisefo.split.ShardSplit;
import java.util.Random;
import org.apache.flink.api.connector.source.SourceReaderContext;

/** Puts a {@link ShardReader} together from what all the shards of a subtask share. */
final class ShardReaders<T> {
  private final SourceReaderContext context;
  private final SourceConfig config;
  private final Kinesis kinesis;
  private final Loop loop;
  private final SparingLog log;
  private final FailureRules rules;
  private final ByteBudget budget;
  private final Turns turns;
  private final Emitter<T> emitter;
  private final ReaderMetrics metrics;
  private final DataLoss dataLoss;
  private final Feeds feeds;
  private final FirstAnswer firstAnswer;

  ShardReaders(
      SourceReaderContext context,
      SourceConfig config,
      Kinesis kinesis,
      Loop loop,
      SparingLog log,
      Random random,
      ByteBudget budget,
      Turns turns,
      Emitter<T> emitter,
      ReaderMetrics metrics) {
    this.context = context;
    this.config = config;
    this.kinesis = kinesis;
    this.loop = loop;
    this.log = log;
    this.budget = budget;
    this.turns = turns;
    this.emitter = emitter;
    this.metrics = metrics;
    rules = new FailureRules(config, loop, log, random);
    dataLoss = new DataLoss(config.failOnDataLoss, metrics.dataLossEvents, log);
    feeds = new Feeds(config, kinesis, rules, loop, log, metrics);
    firstAnswer =
        new FirstAnswer(config, kinesis, rules, loop, context::sendSourceEventToCoordinator);
  }

  ShardReader create(ShardSplit split, ShardWatermark<T> watermark) {
    firstAnswer.await(split);
    ShardMetrics shardMetrics = metrics.shard(split);
    ShardReader shard =
        new ShardReader(
            split,
            feeds,
            budget,
            new TrimCheck(kinesis, rules.newCalls(split.splitId()), log, split),
            dataLoss,
            stream -> Limit.of(config, stream, split.shard().id(), split.position(), dataLoss),
            emitter.new ShardOutput(split, watermark, shardMetrics),
            shardMetrics,
            firstAnswer,
            loop,
            turns,
            context::sendSourceEventToCoordinator);
    watermark.follow(shard);
    if (watermark.isPaused()) {
      shard.setPaused(true);
    }
    return shard;
  }
}
