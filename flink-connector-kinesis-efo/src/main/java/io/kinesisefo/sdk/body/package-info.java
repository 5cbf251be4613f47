/**
 * Takes the bytes of records past the SDK. A subscription's bytes reach the task thread like this:
 *
 * <ol>
 *   <li>{@code RawBodyHttpClient} sends the request that the SDK has signed, and leaves its {@code
 *       BodyReceiver} for the connection to find.
 *   <li>On the network thread, that connection's {@code BodyTap} takes each DATA frame from the
 *       HTTP/2 codec and gives it to the receiver. That is an {@code SdkSubscription}. It calls the
 *       reader's {@code ShardSubscription}, which copies the bytes into whole events and queues
 *       those for the task thread.
 *   <li>The task thread asks for more when its budget has room. {@code StreamWindow} turns that
 *       into HTTP/2 flow control, so the rest waits at Kinesis.
 * </ol>
 */
@NullMarked
package io.kinesisefo.sdk.body;

import org.jspecify.annotations.NullMarked;
