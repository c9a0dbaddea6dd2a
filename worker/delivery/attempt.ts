import { Refusal } from '../../core/errors.ts';
import { formats } from '../../core/formats/index.ts';
import { SECOND_MS } from '../../core/units.ts';
import type { Body, DeliveryLease, DeliveryResult, TryResult } from '../../durable-objects/protocol.ts';
import { BodyMissing, streamBody, withBytes } from '../bodies.ts';
import type { Env } from '../env.ts';
import { reserve } from '../memory.ts';
import { sendAuthorized } from '../outbound/authorized.ts';
import { deadlineIn, isSuccess } from '../outbound/client.ts';
import { settingsFor } from '../settings/cache.ts';
import { sleep } from '../sleep.ts';
import { prepare, Unsendable } from './prepare.ts';
import { recordOf, REPLY_READ_BYTES } from './record.ts';
import { type Sending, signedRequest, unsignedHeaders } from './request.ts';

/** A request starts only if it would time out this long before the lease does, which leaves time to settle. */
const SETTLE_MS = 2 * SECOND_MS;

const postponed = (reason: string): DeliveryResult => ({ outcome: 'postponed', reason });

/** The main URL, then each fallback, until one succeeds. Results are added as they come. */
async function tryUrls(env: Env, sending: Sending, body: Body, tries: TryResult[]) {
  const { settings, destination, lease } = sending;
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
      REPLY_READ_BYTES,
    );
    if (superseded) tries.push({ ...recordOf(sending, url, superseded, secrets), superseded: true });
    tries.push(recordOf(sending, url, answer, secrets));
    if (isSuccess(answer)) return;
  }
}

async function makeTries(env: Env, ledger: string, lease: DeliveryLease, tries: TryResult[]) {
  const settings = await settingsFor(env, ledger, lease.settingsVersion);
  const destination = settings?.destinations.find(({ id }) => id === lease.destinationId);
  const prepared = settings && destination && (await prepare(env, settings, destination, lease));
  if (!prepared) return;
  const body = prepared.frozen === 'event' ? lease.event.body : prepared.frozen.body;
  if (!body) throw new BodyMissing();

  const release = await reserve(
    'outgoing',
    ledger,
    'bytes' in body ? body.bytes.length : 0,
    lease.expiresAt - Date.now(),
  );
  try {
    const earlyMs = lease.attempt.startsAt - Date.now();
    if (destination.ratePerSecond > 0 && earlyMs > 0) await sleep(earlyMs);
    await tryUrls(env, { ...prepared, settings, destination, lease }, body, tries);
  } finally {
    release();
  }
}

/** Never throws: whatever happens is a result for the ledger. */
export async function attemptDelivery(env: Env, ledger: string, lease: DeliveryLease): Promise<DeliveryResult> {
  const tries: TryResult[] = [];
  try {
    await makeTries(env, ledger, lease, tries);
  } catch (error) {
    if (tries.length > 0) return { outcome: 'tried', tries };
    if (error instanceof Unsendable || error instanceof BodyMissing)
      return { outcome: 'unsendable', reason: error.message };
    if (error instanceof Refusal) return postponed(error.message);
    console.error('An attempt could not be made, and is put off.', error);
    return postponed('Postern could not reach its own storage, and will try again');
  }
  return tries.length > 0 ? { outcome: 'tried', tries } : postponed('Postern ran out of time, and will try again');
}
