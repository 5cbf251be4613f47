package io.kinesisefo.cli.savepoint;

import java.io.IOException;
import java.nio.ByteBuffer;

/** Some state, inside {@code _metadata} or in a file that is only opened when it is needed. */
interface StoredBytes {
  ByteBuffer load() throws IOException;
}
