/** Inflates payloads, and reads the batches of CloudWatch Logs. */
@NullMarked
package io.kinesisefo.deserializer.unpack;

import org.jspecify.annotations.NullMarked;
