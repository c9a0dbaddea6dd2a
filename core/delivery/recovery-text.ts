// Recovery sends more than a person picked, and more than the retry settings allow. These sentences say so.
import { formatDeliveryCount } from '../api/delivery-count.ts';
import type { DestinationView } from '../api/destination.ts';
import { mayRedeliver } from './circuit.ts';

/** For a destination that has deliveries `awaitingRecovery`. */
export function describeAwaitedRecovery({ name, awaitingRecovery: count }: DestinationView) {
  const failed = count === 1 ? 'the delivery' : `all ${formatDeliveryCount(count)} deliveries`;
  return `${name} is down. As soon as any attempt succeeds, recovery redelivers ${failed} that failed during the outage.`;
}

/** What recovery adds to a destination's retries, if anything. */
export function describeExtraAttempts(destination: DestinationView) {
  if (mayRedeliver(destination)) return 'After an outage, recovery also redelivers what failed';
  const probesWithDeliveries = destination.recovery.enabled && destination.retry.maxRetries > 0;
  return probesWithDeliveries ? 'In an outage, recovery adds attempts to waiting deliveries' : undefined;
}
