/** The connections to Kinesis and STS. {@code Transport} puts them together. */
@NullMarked
package io.kinesisefo.sdk.http;

import org.jspecify.annotations.NullMarked;
