// Brings a decision to the ledger, which has the last word.
import type { Bytes } from '../../core/bytes.ts';
import type { Reply } from '../../core/call.ts';
import { Refusal, unavailable } from '../../core/errors.ts';
import { eventIdOf, timeOfStamp } from '../../core/ids.ts';
import { eventReply, refusalReply } from '../../core/replies.ts';
import type { AcceptOptions, Body, DeliveryLease, Stale } from '../../durable-objects/protocol.ts';
import { fillingLedgers, storeBody } from '../bodies.ts';
import type { Env } from '../env.ts';
import { askLedger } from '../ledgers.ts';
import type { OpenSettings } from '../settings/cache.ts';
import { seal } from '../settings/seal.ts';
import type { Decision } from './judge.ts';
import { distrust, shouldTell } from './shedding.ts';

export interface Conclusion {
  reply: Reply;
  /** The event that the call made. */
  seq?: number;
  leases: DeliveryLease[];
}

/** So that deciding again under fresh settings does not write a body twice. */
const stored = new WeakMap<Bytes, Body>();

async function storeOnce(env: Env, ledger: string, bytes: Bytes | null): Promise<Body | null> {
  if (!bytes) return null;
  const body = stored.get(bytes) ?? (await storeBody(env, ledger, bytes));
  if ('key' in body) stored.set(bytes, body);
  return body;
}

async function accept(
  env: Env,
  { ledger, version, webhook }: OpenSettings,
  { draft, bytes, admission, reply }: Extract<Decision, { admission: unknown }>,
  options: AcceptOptions,
): Promise<Conclusion | Stale> {
  const body = await storeOnce(env, ledger, bytes);
  const arrival = { ...draft, body, reply };
  const answer = await askLedger(env, ledger, (stub, again) =>
    stub.accept(version, arrival, admission, { ...options, again }),
  );
  const refused = (refusal: Refusal) => ({ reply: refusalReply(refusal, draft.requestId), leases: [] });
  switch (answer.status) {
    case 'stale':
      return answer;
    case 'unavailable':
      return refused(unavailable(answer.reason));
    case 'rate_limited': {
      const message = `This webhook takes ${webhook.rateLimitPerMinute} events a minute.`;
      return refused(new Refusal('rate_limited', message, { retryAfterSeconds: answer.retryAfterSeconds }));
    }
    case 'deduplicated':
      return { reply: reply ?? eventReply('deduplicated', eventIdOf(ledger, answer.seq)), leases: [] };
    case 'accepted': {
      const { seq, leases, filling } = answer;
      fillingLedgers[filling ? 'add' : 'delete'](ledger);
      const { type, severity, category, verified, hops } = admission;
      const { source, headers, query } = draft;
      const id = eventIdOf(ledger, seq);
      const event = {
        id,
        receivedAt: timeOfStamp(seq),
        source,
        headers,
        query,
        body,
        type,
        severity,
        category,
        verified,
        hops,
      };
      return { reply: reply ?? eventReply('accepted', id), seq, leases: leases.map((lease) => ({ ...lease, event })) };
    }
  }
}

/** Keeps an unaccepted call, or with none only confirms the settings that its reply rests on. */
export async function keep(
  env: Env,
  { ledger, version }: OpenSettings,
  reply: Reply,
  decision?: Exclude<Decision, { admission: unknown }>,
): Promise<Conclusion | Stale> {
  const refused = decision !== undefined && reply.status >= 400;
  const tell = shouldTell(ledger, decision?.bytes?.length ?? 0, refused, Date.now());
  if (!tell) return { reply, leases: [] };
  const call = decision &&
    tell.keep && {
      ...decision.draft,
      outcome: decision.outcome,
      reason: decision.reason,
      reply,
      body: await storeOnce(env, ledger, decision.bytes),
      sealed: decision.toSeal === undefined ? null : await seal(env, decision.toSeal),
    };
  const answer = await askLedger(env, ledger, (stub) => stub.keep(version, call || null, tell.shed));
  if (answer.status === 'kept') {
    return {
      reply,
      seq: decision?.outcome === 'signature_invalid' ? (answer.seq ?? undefined) : undefined,
      leases: [],
    };
  }
  distrust(ledger);
  return answer;
}

export const conclude = (env: Env, settings: OpenSettings, decision: Decision, options: AcceptOptions) =>
  'admission' in decision ? accept(env, settings, decision, options) : keep(env, settings, decision.reply, decision);
