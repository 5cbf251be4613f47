/** Options as people write them: which keys are meant for the source, and how values are read. */
@NullMarked
package io.kinesisefo.config.keys;

import org.jspecify.annotations.NullMarked;
