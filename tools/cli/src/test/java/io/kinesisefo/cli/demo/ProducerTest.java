package io.kinesisefo.cli.demo;

import static org.assertj.core.api.Assertions.assertThat;

import io.kinesisefo.kinesis.FailureKind;
import io.kinesisefo.kinesis.KinesisFailure;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.services.kinesis.model.PutRecordsRequestEntry;
import software.amazon.awssdk.services.kinesis.model.PutRecordsResultEntry;

class ProducerTest {
  private static final Windows NO_WINDOWS = new Windows(LongStream.empty(), new long[0]);

  private final Random random = new Random(1);
  private final List<Long> stored = new ArrayList<>();

  /** Writes that were reported as failed, and are stored after all others. */
  private final List<Long> late = new ArrayList<>();

  private int calls;

  @Test
  void itsOwnRetriesDoNotUpsetTheVerdict() throws Exception {
    Verdict verdict = write(false);

    assertThat(late).hasSizeGreaterThan(Producer.KEYS);
    assertThat(verdict.read).isEqualTo(600);
    assertThat(verdict.passed()).isTrue();
  }

  @Test
  void norDoTheyHideAFault() throws Exception {
    Verdict verdict = write(true);

    assertThat(List.of(verdict.lost, verdict.duplicated, verdict.outOfOrder)).containsOnly(1);
  }

  @Test
  void judgesOrderByTheKeysThatItUsed() throws Exception {
    Producer producer = new Producer(this::storeAsAwsMay, false);
    producer.useKeys(List.of(7));
    producer.write(2);
    long first = stored.get(0);
    long second = stored.get(1);

    assertThat(producer.verdict(new long[] {first, second}, NO_WINDOWS).passed()).isTrue();
    assertThat(producer.verdict(new long[] {second, first}, NO_WINDOWS).outOfOrder).isOne();
  }

  private Verdict write(boolean sabotage) throws InterruptedException {
    Producer producer = new Producer(this::storeAsAwsMay, sabotage);
    producer.write(600);
    stored.addAll(late);
    return producer.verdict(stored.stream().mapToLong(Long::longValue).toArray(), NO_WINDOWS);
  }

  /** Loses the first answer, fails single entries, and stores each batch backwards. */
  private List<PutRecordsResultEntry> storeAsAwsMay(List<PutRecordsRequestEntry> batch) {
    boolean answerIsLost = calls++ == 0;
    List<Long> acknowledged = new ArrayList<>();
    List<PutRecordsResultEntry> results = new ArrayList<>();
    for (PutRecordsRequestEntry request : batch) {
      boolean fails = answerIsLost || random.nextInt(20) == 0;
      (fails ? late : acknowledged).add(Producer.read(request.data().asByteArray()));
      PutRecordsResultEntry.Builder result = PutRecordsResultEntry.builder();
      results.add((fails ? result.errorCode("InternalFailure") : result.shardId("shard")).build());
    }
    Collections.reverse(acknowledged);
    stored.addAll(acknowledged);
    if (answerIsLost) {
      throw new KinesisFailure(FailureKind.RETRYABLE, "PutRecords", "demo", "Timeout", null, null);
    }
    return results;
  }
}
