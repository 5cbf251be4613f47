package io.kinesisefo.bench;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Every run's figures. The JSON file is the same nesting: scenario, measure, source, values. */
final class Results {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final Map<Scenario, Map<Measure, Map<Contender, List<Double>>>> values = new TreeMap<>();

  static double median(List<Double> values) {
    double[] sorted = values.stream().mapToDouble(Double::doubleValue).sorted().toArray();
    int n = sorted.length;
    return n == 0 ? Double.NaN : (sorted[(n - 1) / 2] + sorted[n / 2]) / 2;
  }

  /** NaN if it was not measured. */
  double median(Scenario scenario, Measure measure, Contender contender) {
    return median(of(scenario, measure, contender));
  }

  void add(Scenario scenario, Contender contender, Measure measure, double value) {
    values
        .computeIfAbsent(scenario, unused -> new TreeMap<>())
        .computeIfAbsent(measure, unused -> new TreeMap<>())
        .computeIfAbsent(contender, unused -> new ArrayList<>())
        .add(value);
  }

  List<Double> of(Scenario scenario, Measure measure, Contender contender) {
    return values
        .getOrDefault(scenario, Map.of())
        .getOrDefault(measure, Map.of())
        .getOrDefault(contender, List.of());
  }

  boolean has(Scenario scenario, Measure measure) {
    return values.getOrDefault(scenario, Map.of()).containsKey(measure);
  }

  /** How often this source has run the scenario. */
  int runs(Scenario scenario) {
    return Arrays.stream(Measure.values())
        .mapToInt(measure -> of(scenario, measure, Contender.OURS).size())
        .max()
        .orElseThrow();
  }

  void read(Path file) throws IOException {
    values.putAll(
        JSON.readValue(
            file.toFile(),
            new TypeReference<Map<Scenario, Map<Measure, Map<Contender, List<Double>>>>>() {}));
  }

  void write(Path file) throws IOException {
    JSON.writerWithDefaultPrettyPrinter().writeValue(file.toFile(), values);
  }
}
