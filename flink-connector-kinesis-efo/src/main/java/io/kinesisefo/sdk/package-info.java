/**
 * Kinesis through the AWS SDK. Only this package and those below it see the SDK or Netty.
 *
 * <p>{@code SdkKinesis} builds a request, {@code CallThread} starts it on one of the {@code
 * SdkClients}, and {@code SdkReplies} or {@code SdkFailures} converts the outcome. The bodies that
 * hold records go to an {@code SdkSubscription} or a {@code PollReply} instead.
 */
@NullMarked
package io.kinesisefo.sdk;

import org.jspecify.annotations.NullMarked;
