/** How the commands lay out what they print. */
@NullMarked
package io.kinesisefo.cli.text;

import org.jspecify.annotations.NullMarked;
