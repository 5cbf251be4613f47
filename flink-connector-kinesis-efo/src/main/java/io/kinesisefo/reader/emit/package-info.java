/** From a user record to Flink: the deserializer, bad records and the rate limit. */
@NullMarked
package io.kinesisefo.reader.emit;

import org.jspecify.annotations.NullMarked;
