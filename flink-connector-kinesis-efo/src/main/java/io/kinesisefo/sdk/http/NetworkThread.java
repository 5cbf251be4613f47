package io.kinesisefo.sdk.http;

import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelPromise;
import io.netty.channel.DefaultChannelPromise;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.net.UnknownHostException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * The one thread that runs all connections, and so must never block.
 *
 * <p>Netty resolves a new connection's host on this thread, and the SDK takes no other resolver. So
 * a connection is only let in once a helper thread has resolved its host. Netty then finds the
 * address in the JVM's cache.
 */
final class NetworkThread extends NioEventLoopGroup implements AutoCloseable {
  /** Puts a host's address into the JVM's cache. It can block. */
  interface Resolver {
    void resolve(String host) throws UnknownHostException;
  }

  private final Resolver resolver;

  /** Its thread exists only while connections are being opened. */
  private final ExecutorService lookups =
      new ThreadPoolExecutor(
          0,
          1,
          1,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(),
          new DefaultThreadFactory("kinesis-efo-resolver", true));

  NetworkThread(Resolver resolver) {
    super(1, new DefaultThreadFactory("kinesis-efo-network", true));
    this.resolver = resolver;
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // It is the promise.
  public ChannelFuture register(Channel channel) {
    String host = ((Connection) channel).host;
    ChannelPromise registered = new DefaultChannelPromise(channel, next());
    lookups.execute(
        () -> {
          try {
            resolver.resolve(host);
            register(registered);
          } catch (UnknownHostException | RuntimeException e) {
            channel.unsafe().closeForcibly();
            // The SDK's pool opens a connection on the network thread and only then listens for its
            // outcome. It would miss a failure that came first, and the call would hang.
            if (!isShuttingDown()) {
              execute(() -> registered.tryFailure(e));
            }
          }
        });
    return registered;
  }

  /** A lookup cannot be interrupted. Its connection is refused and closed once it returns. */
  @Override
  public void close() {
    shutdownGracefully(0, 5, TimeUnit.SECONDS).awaitUninterruptibly(5, TimeUnit.SECONDS);
    lookups.shutdown();
  }

  /** A socket that knows which host it is about to connect to. */
  static final class Connection extends NioSocketChannel {
    private final String host;

    Connection(String host) {
      this.host = host;
    }
  }
}
