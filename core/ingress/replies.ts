import type { Refusal } from '../errors.ts';
import type { Reply } from './call.ts';

export const jsonReply = (status: number, body: unknown): Reply => ({
  status,
  contentType: 'application/json',
  body: JSON.stringify(body),
});

export const eventReply = (status: 'accepted' | 'deduplicated', eventId: string) => jsonReply(200, { status, eventId });

export function refusalReply(refusal: Refusal, requestId: string): Reply {
  const { retryAfterSeconds } = refusal.details;
  return {
    ...jsonReply(refusal.status, refusal.body(requestId)),
    ...(retryAfterSeconds !== undefined && { headers: { 'retry-after': String(retryAfterSeconds) } }),
  };
}
