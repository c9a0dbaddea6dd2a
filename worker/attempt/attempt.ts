import { Refusal } from '../../core/errors.ts';
import { formats } from '../../core/formats/index.ts';
import { linkLimits } from '../../core/limits.ts';
import { SECOND_MS } from '../../core/units.ts';
import { type Body, type DeliveryLease, type DeliveryResult, SETTLE_MS } from '../../durable-objects/protocol.ts';
import type { Env } from '../env.ts';
import { BodyMissing, streamBody, withBytes } from '../events/bodies.ts';
import { reserve } from '../events/memory.ts';
import { sendAuthorized } from '../outbound/authorized.ts';
import { deadlineIn, isSuccess } from '../outbound/client.ts';
import { settingsFor } from '../settings/cache.ts';
import { sleep } from '../sleep.ts';
import { prepare, Unsendable } from './prepare.ts';
import { type Sending, signedRequest, unsignedHeaders, withProviderSecret } from './request.ts';
import { chainOf, recordOf, REPLY_READ_BYTES } from './try-record.ts';

type Tried = Extract<DeliveryResult, { outcome: 'tried' }>;

const postponed = (reason: string): DeliveryResult => ({ outcome: 'postponed', reason });

/** The main URL, then each fallback, until one succeeds. Results are added as they come. */
async function tryUrls(env: Env, sending: Sending, body: Body, result: Tried) {
  const { settings, destination, lease } = sending;
  const { tries } = result;
  for (const url of sending.urls) {
    // A large body is in memory only while it is signed. It travels from R2, so a slow target holds none of it.
    const signed = formats[destination.format].chat
      ? { url, headers: unsignedHeaders(sending) }
      : await withBytes(env, settings.ledger, body, (bytes) => signedRequest(sending, url, bytes));
    if (Date.now() + destination.timeoutSeconds * SECOND_MS + SETTLE_MS > lease.expiresAt) return;

    const build = async () => ({ ...signed, method: 'POST' as const, body: await streamBody(env, body) });
    const deadline = deadlineIn(destination.timeoutSeconds);
    const { superseded, answer, secrets } = await sendAuthorized(
      env,
      destination.auth,
      build,
      deadline,
      destination.chainTo ? linkLimits.chainReplyBytes : REPLY_READ_BYTES,
    );
    if (superseded) tries.push({ ...recordOf(sending, url, superseded, secrets), superseded: true });
    const record = recordOf(sending, url, answer, secrets);
    tries.push(record);
    if (!isSuccess(answer) || record.reportedStatus) continue;
    result.chain = chainOf(sending, url, answer, secrets);
    return;
  }
}

async function makeTries(env: Env, ledger: string, lease: DeliveryLease, result: Tried) {
  const settings = await settingsFor(env, ledger, lease.settingsVersion);
  const destination = settings?.destinations.find(({ id }) => id === lease.destinationId);
  const prepared = settings && destination && (await prepare(env, settings, destination, lease));
  if (!prepared) return;
  const stored = prepared.frozen === 'event' ? lease.event.body : prepared.frozen.body;
  if (!stored) throw new BodyMissing();
  const body = prepared.frozen === 'event' ? await withProviderSecret(env, settings, lease.event, stored) : stored;

  const release = await reserve(
    'outgoing',
    ledger,
    'bytes' in body ? body.bytes.length : 0,
    lease.expiresAt - Date.now(),
  );
  try {
    const earlyMs = lease.attempt.startsAt - Date.now();
    if (destination.ratePerSecond > 0 && earlyMs > 0) await sleep(earlyMs);
    await tryUrls(env, { ...prepared, settings, destination, lease }, body, result);
  } finally {
    release();
  }
}

/** Never throws: whatever happens is a result for the ledger. */
export async function attemptDelivery(env: Env, ledger: string, lease: DeliveryLease): Promise<DeliveryResult> {
  const result: Tried = { outcome: 'tried', tries: [] };
  try {
    await makeTries(env, ledger, lease, result);
  } catch (error) {
    if (result.tries.length > 0) return result;
    if (error instanceof Unsendable || error instanceof BodyMissing)
      return { outcome: 'unsendable', reason: error.message };
    if (error instanceof Refusal) return postponed(error.message);
    console.error('An attempt could not be made, and is put off.', error);
    return postponed('Postern could not reach its own storage, and will try again');
  }
  return result.tries.length > 0 ? result : postponed('Postern ran out of time, and will try again');
}
