/** Tells bad records from other failures, and makes dead letters. */
@NullMarked
package io.kinesisefo.deserializer.guard;

import org.jspecify.annotations.NullMarked;
