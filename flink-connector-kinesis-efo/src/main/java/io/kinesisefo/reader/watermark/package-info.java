/** Works out a subtask's watermark and idleness from the real state of its shards. */
@NullMarked
package io.kinesisefo.reader.watermark;

import org.jspecify.annotations.NullMarked;
