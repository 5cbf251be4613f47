package io.kinesisefo.sdk;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;

/** An HTTP/1.1 server on loopback that gives every request the same answer. */
public final class FakeService implements AutoCloseable {
  private final HttpServer server;
  private volatile int status = 200;
  private volatile String body = "";
  private volatile int missingBytes;

  public FakeService() {
    try {
      server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server.createContext("/", this::serve);
    server.start();
  }

  public URI endpoint() {
    return URI.create("http://127.0.0.1:" + server.getAddress().getPort());
  }

  /** The body's single quotes become double ones. */
  public void answer(int newStatus, String newBody) {
    status = newStatus;
    body = newBody.replace('\'', '"');
  }

  /** Closes the connection before the body is complete. */
  public void cutShort() {
    missingBytes = 10;
  }

  @Override
  public void close() {
    server.stop(0);
  }

  private void serve(HttpExchange exchange) throws IOException {
    exchange.getRequestBody().readAllBytes();
    // An instance's service is asked for a token and its role's name before the credentials.
    boolean name = exchange.getRequestURI().getPath().matches(".*(token|credentials/)");
    byte[] bytes = (name && status == 200 ? "name" : body).getBytes(UTF_8);
    exchange.getResponseHeaders().add("x-amzn-RequestId", "short-id");
    exchange.getResponseHeaders().add("x-amz-id-2", "long-id");
    exchange.sendResponseHeaders(status, bytes.length == 0 ? -1 : bytes.length + missingBytes);
    exchange.getResponseBody().write(bytes);
    exchange.getResponseBody().flush();
    exchange.getResponseBody().close();
  }
}
