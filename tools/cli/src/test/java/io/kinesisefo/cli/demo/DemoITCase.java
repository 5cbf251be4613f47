package io.kinesisefo.cli.demo;

import static org.assertj.core.api.Assertions.assertThat;

import io.kinesisefo.cli.CliRun;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
class DemoITCase {
  @Test
  void passesThroughReshardsAndACrash() {
    CliRun demo = new CliRun("demo", "--seconds=3", "--plain");

    assertThat(demo.errors).isEmpty();
    assertThat(demo.out)
        .contains("shard 2 from 0", "Crashing", "Outage", "to 1 shard", "PASS")
        .containsPattern("written +6,150\\s+read +6,150\\s+lost +0")
        .containsPattern("windows +[1-9]\\d*\\s+not fired +0\\s+not whole +0");
    assertThat(demo.out).contains("Leaving out the hot shard's move").doesNotContain("moved");
    assertThat(demo.exitCode).isZero();
  }

  @Test
  void showsAHotShardMovingAndJudgesItsRecordsToo() {
    CliRun demo = new CliRun("demo", "--seconds=10", "--plain");

    assertThat(demo.errors).isEmpty();
    assertThat(demo.out)
        .containsSubsequence("to 4 shards", "two shards hot", "moved", "Crashing", "PASS")
        .containsPattern("Shard [23] moved from subtask (0 to subtask 1|1 to subtask 0)")
        .containsPattern(
            "Since then, subtask 0 emitted [1-9]\\S* records and subtask 1 emitted [1-9]");
    Matcher verdict = Pattern.compile("written +(\\S+)\\s+read +\\1\\s+lost +0").matcher(demo.out);
    assertThat(verdict.find()).as(demo.out).isTrue();
    // Five stages write 3,333 records each, and the hot stage writes 2,000 at least twice.
    assertThat(Integer.parseInt(verdict.group(1).replace(",", ""))).isGreaterThan(20_000);
    assertThat(demo.exitCode).isZero();
  }

  @Test
  void failsOnALostARepeatedAndALateRecord() {
    CliRun demo = new CliRun("demo", "--seconds=1", "--plain", "--sabotage");

    assertThat(demo.out).containsPattern("lost +1\\s+duplicated +1\\s+out of order +1\\s");
    assertThat(demo.out).contains("FAIL").doesNotContain("PASS");
    assertThat(demo.exitCode).isOne();
  }
}
