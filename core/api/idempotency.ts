// What the API, the dashboard and the CLI agree on, so that a repeated request is carried out once.
import { idempotencyLimits } from '../limits.ts';

export const IDEMPOTENCY_HEADER = 'Idempotency-Key';

export const IDEMPOTENCY_KEY_FORM = `1 to ${idempotencyLimits.keyChars} printable ASCII characters`;

export const isIdempotencyKey = (text: string) => /^[ -~]+$/.test(text) && text.length <= idempotencyLimits.keyChars;

/** Set to `true` on a reply that was stored for an earlier request with the same key. */
export const REPLAYED_HEADER = 'Idempotent-Replayed';

/** How long a client waits before each repeat of a request whose reply was lost. */
export const LOST_REPLY_DELAYS_MS = [250, 1000];

/** How long a client waits before it asks again after `request_in_progress`. */
export const IN_PROGRESS_DELAY_SECONDS = 1;
