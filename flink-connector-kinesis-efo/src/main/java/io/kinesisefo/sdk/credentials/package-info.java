/**
 * What signs the calls. {@code Credentials} builds the SDK's provider for the options. Only the
 * default chain and a profile's roles are written here, and each says how the SDK's own differs.
 */
@NullMarked
package io.kinesisefo.sdk.credentials;

import org.jspecify.annotations.NullMarked;
