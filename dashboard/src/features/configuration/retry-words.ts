import type { RetryPolicy } from '~core/api/delivery-policies.ts';
import { nextRetryAt } from '~core/delivery/retry.ts';
import { SECOND_MS } from '~core/units.ts';
import { formatSeconds } from '~/lib/format.ts';

/** As "5 s, 10 s, 20 s … gives up after about 6 h". It asks the policy that plans real retries. */
export function scheduleInWords(policy: RetryPolicy) {
  const waits: string[] = [];
  let now = 0;
  for (;;) {
    const due = nextRetryAt(policy, { retriesSpent: waits.length, firstTriedAt: 0, notBefore: 0 }, now, 0);
    if (due === null) break;
    waits.push(formatSeconds((due - now) / SECOND_MS));
    now = due;
  }
  if (waits.length === 0) return 'One attempt, and no retry';
  const end = `gives up after about ${formatSeconds(now / SECOND_MS, Math.round)}`;
  return waits.length > 3 ? `${waits.slice(0, 3).join(', ')} … ${end}` : `${waits.join(', ')}, then ${end}`;
}
