package com.example.orders;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.kinesisefo.deserializer.KinesisDeserializer;
import io.kinesisefo.deserializer.KinesisRecord;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import org.apache.flink.util.Collector;

/** Reads an order from JSON. Any exception makes the record a dead letter. */
final class OrderDeserializer implements KinesisDeserializer<Order> {
  private static final long serialVersionUID = 1L;
  private static final Duration MAX_CLOCK_SKEW = Duration.ofSeconds(10);
  private static final ObjectMapper JSON =
      new ObjectMapper().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  @Override
  public void deserialize(KinesisRecord record, Collector<Order> out) throws IOException {
    JsonNode json = JSON.readTree(record.data());
    if (!json.path("customer").isTextual() || !json.path("cents").isInt()) {
      throw new IOException("An order needs a customer, and its cents as a whole number.");
    }
    Order order = new Order();
    order.customer = json.path("customer").textValue();
    order.cents = json.path("cents").intValue();
    order.placedMillis = Instant.parse(json.path("placed").asText()).toEpochMilli();
    // An order from the future would lie in an open window until then.
    if (order.placedMillis > record.arrivalMillis() + MAX_CLOCK_SKEW.toMillis()) {
      throw new IOException("The order was placed after it arrived. Check the producer's clock.");
    }
    out.collect(order);
  }
}
