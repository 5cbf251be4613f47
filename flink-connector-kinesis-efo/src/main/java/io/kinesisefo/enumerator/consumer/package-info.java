/** Finds, registers and deregisters the consumers of enhanced fan-out. */
@NullMarked
package io.kinesisefo.enumerator.consumer;

import org.jspecify.annotations.NullMarked;
