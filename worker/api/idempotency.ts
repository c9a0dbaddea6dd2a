// Carries out a request with an Idempotency-Key once, and answers its repeats with the stored reply.
import { and, eq, lte } from 'drizzle-orm';
import { ORGANIZATION_HEADER } from '../../core/api/account.ts';
import {
  IDEMPOTENCY_HEADER,
  IDEMPOTENCY_KEY_FORM,
  IN_PROGRESS_DELAY_SECONDS,
  isIdempotencyKey,
  REPLAYED_HEADER,
} from '../../core/api/idempotency.ts';
import { toBytes } from '../../core/bytes.ts';
import { Refusal } from '../../core/errors.ts';
import type { Reply } from '../../core/ingress/call.ts';
import { idempotencyLimits } from '../../core/limits.ts';
import { sha256Hex } from '../../core/secrets/crypto.ts';
import { idempotencyKeys as keys } from '../../core/tables/accounts.ts';
import { HOUR_MS, SECOND_MS } from '../../core/units.ts';
import { isAudited } from '../auth/audit.ts';
import type { RequestContext } from '../auth/context.ts';
import type { Identity } from '../auth/identity.ts';
import { loggable } from '../faults.ts';
import { respond } from '../respond.ts';
import { seal, unseal } from '../settings/seal.ts';
import type { Operation } from './operation.ts';

/** Stored encrypted: a reply may hold a new secret, and a request's hash would let a reader guess at a password. */
interface StoredRequest {
  fingerprint: string;
  startedAt: number;
  /** Missing while the request runs. `failed` means a fault, after which nobody knows whether the change was made. */
  result?: Reply | 'too_large' | 'erased' | 'failed';
}

/** A public route has no caller to keep keys apart by. Those sign in, or use up a link that works only once. */
export const takesIdempotencyKey = (operation: Operation) => isAudited(operation) && operation.scope !== 'public';

function readKey({ headers }: Request) {
  const key = headers.get(IDEMPOTENCY_HEADER);
  if (key === null || isIdempotencyKey(key)) return key;
  throw new Refusal('bad_request', `${IDEMPOTENCY_HEADER} must be ${IDEMPOTENCY_KEY_FORM}.`);
}

function fingerprintOf({ method, url, headers }: Request, body: string) {
  const { pathname, search } = new URL(url);
  const conditions = [headers.get(ORGANIZATION_HEADER), headers.get('if-match')];
  return sha256Hex(JSON.stringify([method, pathname, search, conditions, body]));
}

/** Takes the key for this request. If an earlier request has it, gives that request. */
async function claim({ env, db, requestId, now }: RequestContext, hash: string, request: StoredRequest) {
  const row = {
    hash,
    requestId,
    eventId: null,
    sealed: await seal(env, request),
    expiresAt: now + idempotencyLimits.keptHours * HOUR_MS,
  };
  const write = () =>
    db.batch([
      db
        .insert(keys)
        .values(row)
        .onConflictDoUpdate({ target: keys.hash, set: row, setWhere: lte(keys.expiresAt, now) }),
      db.select().from(keys).where(eq(keys.hash, hash)),
    ]);
  const [, [holder]] = await write().catch(write);
  return holder && holder.requestId !== requestId ? unseal<StoredRequest>(env, holder.sealed) : undefined;
}

function replay({ fingerprint, startedAt, result }: StoredRequest, repeat: StoredRequest): Response {
  if (fingerprint !== repeat.fingerprint) {
    throw new Refusal('idempotency_key_reused', `This ${IDEMPOTENCY_HEADER} was used for a different request.`);
  }
  if (typeof result === 'object') return respond(result, { [REPLAYED_HEADER]: 'true' });
  if (result === 'too_large') {
    throw new Refusal('conflict', 'This request has already succeeded. Its reply was too large to keep.');
  }
  if (result === 'erased') {
    throw new Refusal('conflict', 'This request has already succeeded. Its reply was erased with its event.');
  }
  if (!result && repeat.startedAt < startedAt + idempotencyLimits.runningSeconds * SECOND_MS) {
    throw new Refusal('request_in_progress', 'The same request is still running. Try again in a moment.', {
      retryAfterSeconds: IN_PROGRESS_DELAY_SECONDS,
    });
  }
  throw new Refusal(
    'outcome_unknown',
    'The first try of this request failed partway, and may have made its change. Check before you send it as a new request.',
  );
}

async function resultOf(response: Response): Promise<StoredRequest['result']> {
  const body = await response.clone().text();
  if (toBytes(body).length > idempotencyLimits.replyBytes) return 'too_large';
  return { status: response.status, contentType: response.headers.get('content-type'), body };
}

/** A reply that holds an event's data is that event, or names it in `eventId`. */
function eventIdIn({ result }: StoredRequest) {
  if (typeof result !== 'object' || !result.contentType?.includes('json')) return null;
  const { id, eventId = id } = JSON.parse(result.body) as { id?: string; eventId?: string | null };
  return eventId?.startsWith('evt_') ? eventId : null;
}

/** Removes the stored replies about an event. Their keys stay, so that a repeat is still not carried out. */
export async function eraseReplies({ env, db }: RequestContext, eventId: string) {
  for (const { hash, sealed } of await db.select().from(keys).where(eq(keys.eventId, eventId))) {
    const request = await unseal<StoredRequest>(env, sealed);
    await db
      .update(keys)
      .set({ sealed: await seal(env, { ...request, result: 'erased' }), eventId: null })
      .where(and(eq(keys.hash, hash), eq(keys.eventId, eventId)));
  }
}

/** Without a result, frees the key. The request has ended by now, so a failure here is only logged. */
async function finish({ env, db, requestId }: RequestContext, hash: string, request: StoredRequest) {
  const own = and(eq(keys.hash, hash), eq(keys.requestId, requestId));
  const sealed = request.result && (await seal(env, request));
  const eventId = eventIdIn(request);
  const write = () => (sealed ? db.update(keys).set({ sealed, eventId }).where(own) : db.delete(keys).where(own));
  await write()
    .catch(write)
    .catch((error: unknown) => console.error(`The result of request ${requestId} was not stored.`, loggable(error)));
}

/** A refused request has changed nothing. A PATCH or a DELETE does no harm when it is carried out twice. */
const isSafeToRepeat = ({ method }: Request, error: unknown) =>
  method !== 'POST' || (error instanceof Refusal && error.status < 500);

/** Each user and each API key has keys of its own, so nobody can read another's reply. */
export async function runOnce(
  context: RequestContext,
  { actor }: Identity,
  body: string,
  run: () => Promise<Response>,
) {
  const key = readKey(context.request);
  if (key === null) return run();
  const hash = await sha256Hex(JSON.stringify([actor.id, key]));
  const request = { fingerprint: await fingerprintOf(context.request, body), startedAt: context.now };

  const work = claim(context, hash, request).then(async (earlier) => {
    if (earlier) return replay(earlier, request);
    const response = await run().catch(async (error: unknown) => {
      await finish(context, hash, isSafeToRepeat(context.request, error) ? request : { ...request, result: 'failed' });
      throw error;
    });
    await finish(context, hash, { ...request, result: await resultOf(response) });
    return response;
  });
  // A caller that hangs up is the one most likely to repeat its request.
  context.background.waitUntil(work.catch(() => {}));
  return work;
}
