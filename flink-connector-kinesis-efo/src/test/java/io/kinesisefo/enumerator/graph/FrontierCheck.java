package io.kinesisefo.enumerator.graph;

import static org.assertj.core.api.Assertions.assertThat;

import io.kinesisefo.enumerator.KinesisEfoEnumerator;
import io.kinesisefo.enumerator.discovery.StreamDiscovery;
import io.kinesisefo.simulation.Fields;
import java.lang.reflect.Field;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/** Finds a change to a shard that the frontier has missed, by deriving all its sets again. */
public final class FrontierCheck {
  private FrontierCheck() {}

  public static void verify(KinesisEfoEnumerator enumerator) {
    Frontier frontier = Fields.read(enumerator, "frontier");
    StreamDiscovery discovery = Fields.read(enumerator, "discovery");
    Map<String, Object> kept = contents(frontier);

    discovery.watchers().forEach(each -> each.stream.graph.shards().forEach(frontier::update));

    assertThat(kept).as("the frontier's sets").isEqualTo(contents(frontier));
  }

  private static Map<String, Object> contents(Frontier frontier) {
    Map<String, Object> contents = new HashMap<>();
    for (Field field : Frontier.class.getDeclaredFields()) {
      Object set = Fields.read(frontier, field.getName());
      contents.put(
          field.getName(),
          set instanceof Set
              ? Set.copyOf((Set<?>) set)
              : Map.copyOf(Fields.<Map<?, ?>>read(set, "subtaskOf")));
    }
    return contents;
  }
}
