/** Builds wrappers from the {@code payload.*} options. */
@NullMarked
package io.kinesisefo.deserializer.options;

import org.jspecify.annotations.NullMarked;
