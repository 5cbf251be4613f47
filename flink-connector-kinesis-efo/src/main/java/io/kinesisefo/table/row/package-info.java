/** Makes a table's rows from records: the format's columns, metadata and bad rows. */
@NullMarked
package io.kinesisefo.table.row;

import org.jspecify.annotations.NullMarked;
