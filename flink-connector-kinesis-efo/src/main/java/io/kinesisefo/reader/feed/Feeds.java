package io.kinesisefo.reader.feed;

import io.kinesisefo.config.SourceConfig;
import io.kinesisefo.kinesis.FailureRules;
import io.kinesisefo.kinesis.Kinesis;
import io.kinesisefo.loop.Loop;
import io.kinesisefo.loop.SparingLog;
import io.kinesisefo.metrics.ReaderMetrics;
import org.apache.flink.annotation.Internal;

/** Makes the feeds of one reader. */
@Internal
public final class Feeds {
  private final SourceConfig config;
  private final Kinesis kinesis;
  private final FailureRules rules;
  private final Loop loop;
  private final SparingLog log;
  private final ReaderMetrics metrics;

  public Feeds(
      SourceConfig config,
      Kinesis kinesis,
      FailureRules rules,
      Loop loop,
      SparingLog log,
      ReaderMetrics metrics) {
    this.config = config;
    this.kinesis = kinesis;
    this.rules = rules;
    this.loop = loop;
    this.log = log;
    this.metrics = metrics;
  }

  /** The kind that {@code source.reader.type} asks for. */
  public Feed configured(Feed.Owner owner, ByteBudget.Account budget) {
    if (config.polling) {
      return polling(owner, budget);
    }
    SubscriptionFeed subscription =
        new SubscriptionFeed(owner, budget, config, kinesis, rules, loop, log, metrics);
    return new CatchUpFeed(subscription, owner, budget, config, kinesis, rules, loop, log);
  }

  public Feed polling(Feed.Owner owner, ByteBudget.Account budget) {
    return new PollingFeed(owner, budget, config, kinesis, rules, loop);
  }
}
