/** What every wrapper is made of, and the care of the deserializer inside it. */
@NullMarked
package io.kinesisefo.deserializer.wrap;

import org.jspecify.annotations.NullMarked;
