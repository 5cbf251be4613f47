/** A shard's position: how it moves on, and what happens when Kinesis refuses it. */
@NullMarked
package io.kinesisefo.reader.position;

import org.jspecify.annotations.NullMarked;
