import { sha256Hex, shortHash } from './crypto.ts';
import { timeOfStamp } from './ids.ts';
import type { LedgerSettings } from './ledger-settings.ts';
import { MASK } from './mask.ts';
import type { Provider, ReceivedCall } from './providers/provider.ts';
import { renderKey, type Sender } from './routing.ts';
import type { Scope } from './templates/scope.ts';
import { SECOND_MS } from './units.ts';

export const defaultWindowSeconds = (provider?: Provider) => Math.max(5 * 60, provider?.retryHorizonSeconds ?? 0);

export interface Dedup {
  /** A hash, so that it is short and holds nothing that erasing an event would have to find. */
  key: string;
  /** Where set, the key marks a repeat only if this also equals the last one seen under it. */
  fingerprint: string | null;
  windowSeconds: number;
  /**
   * The key is the sender's own id for the event, and the owner has set no window. A refused sender tries again at any
   * time, so every later copy of a held call counts as the same event.
   */
  namesEvent?: boolean;
}

/** An accepted event's hold on a dedup key. */
export interface Claim {
  seq: number;
  fingerprint: string | null;
  claimedAt: number;
}

/** The event that a held call repeats, judged by the claims on its key just before and just after its arrival. */
export function originalOfHeld(dedup: Dedup, seq: number, claims: readonly Claim[]): number | null {
  const arrivedAt = timeOfStamp(seq);
  const windowMs = dedup.windowSeconds * SECOND_MS;
  const inOrder = claims.toSorted((a, b) => a.seq - b.seq);
  const before = inOrder.findLast((claim) => claim.seq < seq);
  const after = inOrder.find((claim) => claim.seq > seq);
  if (before?.fingerprint === dedup.fingerprint && arrivedAt - before.claimedAt < windowMs) return before.seq;
  if (after?.fingerprint !== dedup.fingerprint) return null;
  return dedup.namesEvent || after.claimedAt - arrivedAt < windowMs ? after.seq : null;
}

/** A released call's window starts at its arrival, unless its sender may still be retrying it. */
export const claimOfReleased = ({ fingerprint, namesEvent }: Dedup, seq: number, now: number): Claim => ({
  seq,
  fingerprint,
  claimedAt: namesEvent ? now : timeOfStamp(seq),
});

export const dedupKey = (rule: string, id: string) => shortHash(`${rule}:${id}`);

async function findId({ webhook }: LedgerSettings, sender: Sender | undefined, call: ReceivedCall, scope: Scope) {
  if (webhook.dedup.key !== null) return { rule: 'template', id: renderKey(webhook.dedup.key, scope) };
  const providerId = await sender?.provider.eventId(call, sender.options);
  if (providerId) return { rule: 'provider', id: providerId };
  const idempotencyKey = call.headers['idempotency-key'];
  return idempotencyKey ? { rule: 'header', id: idempotencyKey } : { rule: 'body', id: call.payload.textAt('id') };
}

/** The sender's id for an event, and how a repeat of it is known. With no id it is never a repeat. */
export async function identify(
  settings: LedgerSettings,
  sender: Sender | undefined,
  call: ReceivedCall,
  scope: Scope,
): Promise<{ senderId: string; dedup: Dedup } | undefined> {
  const { rule, id } = await findId(settings, sender, call, scope);
  if (!id || id === MASK) return undefined;
  const windowSeconds = settings.webhook.dedup.windowSeconds ?? defaultWindowSeconds(sender?.provider);
  // A body's `id` often names an order rather than an event.
  const fingerprint =
    rule === 'body' ? dedupKey(JSON.stringify([scope.meta.type, scope.query]), await sha256Hex(call.body)) : null;
  const namesEvent = (rule === 'provider' || rule === 'header') && settings.webhook.dedup.windowSeconds === null;
  return { senderId: id, dedup: { key: dedupKey(rule, id), fingerprint, windowSeconds, namesEvent } };
}
