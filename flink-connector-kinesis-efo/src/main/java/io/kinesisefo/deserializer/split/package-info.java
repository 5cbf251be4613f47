/** Finds the documents, rows or lines in a payload. */
@NullMarked
package io.kinesisefo.deserializer.split;

import org.jspecify.annotations.NullMarked;
