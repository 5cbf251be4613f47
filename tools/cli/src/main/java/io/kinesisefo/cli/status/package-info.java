/** {@code kinesis-efo status}: what Kinesis says of a stream, and a sample of its traffic. */
@NullMarked
package io.kinesisefo.cli.status;

import org.jspecify.annotations.NullMarked;
