package io.kinesisefo.simulation;

import io.kinesisefo.simulation.World.Item;
import java.util.List;
import java.util.function.Predicate;

/** Checks each record as it is emitted: that it is wanted, new, and next for its key. */
final class Model {
  private final World world;
  private final Scenario scenario;

  Model(World world, Scenario scenario) {
    this.world = world;
    this.scenario = scenario;
  }

  static void check(boolean holds, String otherwise) {
    if (!holds) {
      throw new AssertionError(otherwise);
    }
  }

  /** A split can read a re-created stream before that is known. Those records come again. */
  boolean isFromEarlierEpoch(int id, String splitId) {
    return world.items.get(id).log.stream.isRecreated && !splitId.contains("#");
  }

  Item emitted(int id, long timestamp, FakeTask task) {
    Item item = world.items.get(id);
    expect(scenario.allows(item), item, "lies outside what the options ask for");
    expect(item.emittedBy == null, item, "was emitted twice");
    expect(timestamp == item.stored.arrivalMillis(), item, "has the wrong timestamp");
    Item before = item.previousOfKey;
    if (before != null && scenario.requires(before)) {
      if (scenario.keepsOrderAfterShuffle()) {
        expect(before.committed || before.emittedBy == task, item, "could overtake its key's last");
      } else {
        expect(
            before.emittedBy != null || isExcused(before, item, task), item, "came out of order");
      }
    }
    item.emittedBy = task;
    item.emittedMillis = world.now();
    return item;
  }

  /**
   * With IMMEDIATE, a parent's subtask may go back alone while its child's reads on. Without
   * checkpoints so may a moved shard's, until the whole job starts over.
   */
  private boolean isExcused(Item before, Item item, FakeTask task) {
    return (before.log != item.log || !scenario.hasCheckpoints)
        && before.undoneBy.stream().anyMatch(t -> t.subtask != task.subtask || t.job != task.job);
  }

  void undo(List<Item> items, FakeTask alone) {
    for (Item item : items) {
      item.emittedBy = null;
      Timeline.runIf(alone != null, () -> item.undoneBy.add(alone));
    }
  }

  /** The first required record of this sort that has not been emitted, or null. */
  Item firstMissing(Predicate<Item> among) {
    return world.items.stream()
        .filter(item -> item.emittedBy == null && scenario.requires(item) && among.test(item))
        .findFirst()
        .orElse(null);
  }

  private static void expect(boolean holds, Item item, String otherwise) {
    if (!holds) {
      throw new AssertionError(item + " " + otherwise);
    }
  }
}
