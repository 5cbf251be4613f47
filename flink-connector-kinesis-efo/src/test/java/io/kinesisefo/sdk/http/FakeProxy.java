package io.kinesisefo.sdk.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.function.ThrowingRunnable;

/**
 * A CONNECT proxy on loopback. Whatever host is asked for, it connects to that port on loopback.
 */
final class FakeProxy implements AutoCloseable {
  static final String USER = "flink";
  static final String PASSWORD = "hunter2/@ +";

  /** The targets of all requests, as {@code host:port}. */
  final List<String> targets = new CopyOnWriteArrayList<>();

  /** The answer to a client that has logged in. With 0 it never answers. */
  volatile int status = 200;

  private final List<Socket> sockets = new CopyOnWriteArrayList<>();
  private final ServerSocket server = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());

  FakeProxy() throws IOException {
    start(
        () -> {
          while (!server.isClosed()) {
            Socket client = server.accept();
            sockets.add(client);
            start(() -> serve(client));
          }
        });
  }

  int port() {
    return server.getLocalPort();
  }

  @Override
  public void close() throws IOException {
    server.close();
    IOUtils.closeAllQuietly(sockets);
  }

  private void serve(Socket client) throws IOException {
    String request = head(client.getInputStream());
    String target = request.split(" ", 3)[1];
    String login = Base64.getEncoder().encodeToString((USER + ":" + PASSWORD).getBytes(UTF_8));
    int answer = request.contains("Basic " + login) ? status : 407;
    targets.add(target);
    if (answer == 200) {
      int port = Integer.parseInt(target.substring(target.lastIndexOf(':') + 1));
      Socket service = new Socket(InetAddress.getLoopbackAddress(), port);
      sockets.add(service);
      client.getOutputStream().write("HTTP/1.1 200 OK\r\n\r\n".getBytes(UTF_8));
      start(() -> copy(service, client));
      copy(client, service);
    } else if (answer != 0) {
      String refusal = "HTTP/1.1 " + answer + " No\r\nContent-Length: 2\r\n\r\nno";
      client.getOutputStream().write(refusal.getBytes(UTF_8));
    }
  }

  private static String head(InputStream in) throws IOException {
    StringBuilder head = new StringBuilder();
    while (head.indexOf("\r\n\r\n") < 0) {
      int next = in.read();
      if (next < 0) {
        throw new IOException("The client has gone");
      }
      head.append((char) next);
    }
    return head.toString();
  }

  private static void copy(Socket from, Socket to) throws IOException {
    try (to) {
      from.getInputStream().transferTo(to.getOutputStream());
    }
  }

  private static void start(ThrowingRunnable<IOException> task) {
    Thread thread =
        new Thread(
            () -> {
              try {
                task.run();
              } catch (IOException closed) {
                // A closed socket is how each of these threads ends.
              }
            },
            "fake-proxy");
    thread.setDaemon(true);
    thread.start();
  }
}
