/** The {@code aws.*} options. */
@NullMarked
package io.kinesisefo.config.aws;

import org.jspecify.annotations.NullMarked;
