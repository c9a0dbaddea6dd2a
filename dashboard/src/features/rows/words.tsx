import type { RowSend, SendStatus } from '~core/api/row-send.ts';
import type { View } from '~core/api/view.ts';
import { CANCELLING } from '~/features/events/what-next.tsx';
import { humanize, plural, sentence } from '~/lib/format.ts';
import { Badge, type Tone } from '~/ui/badge.tsx';

export const SEND_TONES: Record<SendStatus, Tone> = {
  queued: 'accent',
  reading: 'accent',
  sending: 'accent',
  delivered: 'good',
  failed: 'bad',
  refused: 'bad',
  nothing_to_send: 'neutral',
  cancelled: 'neutral',
};

export const SendBadge = ({ status }: { status: SendStatus }) => (
  <Badge dot tone={SEND_TONES[status]}>
    {humanize(status)}
  </Badge>
);

export const destinationName = ({ destinations }: View, { destinationId }: RowSend) =>
  destinations.find(({ id }) => id === destinationId)?.name ?? 'a deleted destination';

export const contentOf = ({ test, rowCount }: RowSend) =>
  test ? 'a test' : rowCount === null ? 'rows' : plural(rowCount, 'row');

export function headlineOf(view: View, send: RowSend) {
  const what = `${contentOf(send)} to ${destinationName(view, send)}`;
  return {
    queued: `About to send ${what}…`,
    reading: `Reading the rows for ${destinationName(view, send)}…`,
    sending: `${send.cancelling ? 'Cancelling the send of' : 'Sending'} ${what}…`,
    delivered: `Sent ${what}`,
    failed: `Could not send ${what}`,
    refused: `Did not send ${what}`,
    nothing_to_send: 'Nothing to send',
    cancelled: `Cancelled sending ${what}`,
  }[send.status];
}

export const missingRows = (count: number) =>
  `${plural(count, 'ticked row was', 'ticked rows were')} deleted, or no longer in the view.`;

export function outcomeOf({ status, reason, statusCode, missingCount, cancelling, eventId }: RowSend) {
  if (cancelling) return CANCELLING;
  return [
    status === 'delivered' && statusCode !== null && `The target answered ${statusCode}.`,
    status === 'nothing_to_send' && 'No row matched, so no request was made.',
    reason && sentence(reason),
    status === 'failed' && eventId === null && 'No request was made.',
    missingCount > 0 && missingRows(missingCount),
  ]
    .filter(Boolean)
    .join(' ');
}
