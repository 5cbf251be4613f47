package io.kinesisefo.event;

import org.apache.flink.annotation.Internal;
import org.apache.flink.api.connector.source.SourceEvent;
import org.jspecify.annotations.Nullable;

/** From a reader: one of its shards has answered, or none has within source.startup.timeout. */
@Internal
public final class FirstAnswerEvent implements SourceEvent {
  private static final long serialVersionUID = 1L;

  /** Null if one has answered. Otherwise the host, the cause and the remedy. */
  public final @Nullable String failure;

  public FirstAnswerEvent(@Nullable String failure) {
    this.failure = failure;
  }
}
