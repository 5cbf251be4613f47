/** The benchmark. Its own process holds the emulator; each run reads in a fresh JVM. */
@NullMarked
package io.kinesisefo.bench;

import org.jspecify.annotations.NullMarked;
