/** What the Python package calls. */
@NullMarked
package io.kinesisefo.deserializer.python;

import org.jspecify.annotations.NullMarked;
