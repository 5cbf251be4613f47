/** {@code kinesis-efo seek}: a copy of a savepoint with other positions. */
@NullMarked
package io.kinesisefo.cli.seek;

import org.jspecify.annotations.NullMarked;
