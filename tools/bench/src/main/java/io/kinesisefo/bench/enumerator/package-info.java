/** Measures how the enumerator's CPU grows with a job, with no network and no cluster. */
@NullMarked
package io.kinesisefo.bench.enumerator;

import org.jspecify.annotations.NullMarked;
