package io.kinesisefo.reader.position;

import static org.assertj.core.api.Assertions.assertThat;

import io.kinesisefo.kinesis.Batch;
import io.kinesisefo.kinesis.FailureKind;
import io.kinesisefo.kinesis.KinesisFailure;
import io.kinesisefo.split.Position;
import io.kinesisefo.split.StartingPosition;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class RecoveryTest {
  private static final Batch DEAD_END = new Batch(List.of(), null, List.of(), 0);
  private static final Position POSITION =
      new Position(0, "17", 100_000, Position.WHOLE, "20", 100_000);

  private int questions;
  private final Recovery recovery = new Recovery(() -> questions++);

  @Test
  void triesTheContinuationThenTheLastRecordThenATime() {
    assertThat(numbersTried(POSITION)).containsExactly("20", "17", "17");

    assertThat(recovery.start(POSITION, null, true).millis()).isEqualTo(40_000);
    assertThat(recovery.startedByTime()).isTrue();
    assertThat(recovery.lostNumber()).isNull();

    recovery.batchCame(new Batch(List.of(), "21", List.of(), 0));
    assertThat(recovery.start(POSITION, null, true).number()).isEqualTo("20");
  }

  @Test
  void givesUpANumberThatHasNoTimeAfterThreeRefusals() {
    Position given = Position.after("17", Position.WHOLE);

    assertThat(numbersTried(given)).containsExactly("17", "17", "17");
    assertThat(recovery.lostNumber()).isEqualTo("17");
    assertThat(recovery.start(given, null, true)).isSameAs(StartingPosition.TRIM_HORIZON);
  }

  @Test
  void asksAboutANotFoundButNotAboutAPassingFailure() {
    recovery.failed(failure("InternalFailureException"), null);
    assertThat(questions).isZero();

    recovery.failed(failure("ResourceNotFoundException"), null);
    assertThat(questions).isOne();
    assertThat(recovery.isAsking()).isTrue();

    assertThat(recovery.answered(true, true)).as("switches to polling").isFalse();
    assertThat(recovery.isAsking()).isFalse();
    assertThat(recovery.isShardsEnd(DEAD_END)).isFalse();
  }

  @Test
  void asksAboutARefusedIterator() {
    recovery.failed(failure("ExpiredIteratorException"), null);

    assertThat(recovery.isAsking()).isTrue();
  }

  @Test
  void aDeadEndIsTheEndOnlyOfAClosedShardThatIsPolled() {
    confirmDeadEnd();
    assertThat(recovery.answered(false, true)).as("polls an open shard").isFalse();

    confirmDeadEnd();
    assertThat(recovery.answered(true, true)).as("polls a closed shard").isTrue();
    assertThat(recovery.isShardsEnd(DEAD_END)).isFalse();

    confirmDeadEnd();
    recovery.answered(true, false);
    assertThat(recovery.isShardsEnd(DEAD_END)).isTrue();
  }

  @Test
  void anotherQuestionDoesNotUndoAConfirmedEnd() {
    confirmDeadEnd();
    recovery.answered(true, false);

    recovery.askIfThere();
    assertThat(recovery.isAsking()).isTrue();
    recovery.answered(true, false);

    assertThat(recovery.isShardsEnd(DEAD_END)).isTrue();
  }

  @Test
  void ignoresAnAnswerThatItDidNotAskFor() {
    assertThat(recovery.answered(true, true)).isFalse();
    recovery.answered(true, false);

    assertThat(recovery.isShardsEnd(DEAD_END)).isFalse();
  }

  private void confirmDeadEnd() {
    recovery.endedEarly();
    recovery.endedEarly();
    assertThat(recovery.isAsking()).isFalse();
    recovery.endedEarly();
    assertThat(recovery.isAsking()).isTrue();
  }

  /** Refuses each number as invalid, until a start has none. */
  private List<String> numbersTried(Position position) {
    List<String> tried = new ArrayList<>();
    for (String number; (number = recovery.start(position, null, true).number()) != null; ) {
      tried.add(number);
      assertThat(
              recovery
                  .failed(failure("InvalidArgumentException"), StartingPosition.after(number))
                  .isTransient())
          .isTrue();
      assertThat(questions).isEqualTo(tried.size()).isLessThan(10);
      recovery.answered(false, true);
    }
    return tried;
  }

  private static KinesisFailure failure(String type) {
    return KinesisFailure.named("Call", "a shard", type, "refused", FailureKind.RETRYABLE);
  }
}
