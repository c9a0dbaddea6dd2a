import type { DestinationView } from '~core/api/destination.ts';
import { DeliveryLog } from './delivery-log.tsx';

export default function DeliveriesTab({ destination }: { destination: DestinationView }) {
  return <DeliveryLog destinationId={destination.id} />;
}
