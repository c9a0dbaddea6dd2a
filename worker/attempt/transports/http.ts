import { formats } from '../../../core/formats/index.ts';
import { linkLimits } from '../../../core/limits.ts';
import { SECOND_MS } from '../../../core/units.ts';
import { type Body, SETTLE_MS } from '../../../durable-objects/protocol.ts';
import type { Env } from '../../env.ts';
import { streamBody, withBytes } from '../../events/bodies.ts';
import { sendAuthorized } from '../../outbound/authorized.ts';
import { deadlineIn } from '../../outbound/client.ts';
import { type Sending, signedRequest, unsignedHeaders } from '../request.ts';
import { chainOf, recordOf, REPLY_READ_BYTES } from '../try-record.ts';
import { type HttpTry, outcomeOf, succeeded } from './http-outcome.ts';

/** The main URL, then each fallback, until one succeeds. Adds to `tries`, and gives the reply to chain, if any. */
async function tryUrls(env: Env, sending: Sending, body: Body, tries: HttpTry[]) {
  const { settings, destination, lease } = sending;
  for (const url of sending.urls) {
    // A large body is in memory only while it is signed. It travels from R2, so a slow target holds none of it.
    const signed = formats[destination.format].chat
      ? { url, headers: unsignedHeaders(sending) }
      : await withBytes(env, settings.ledger, body, (bytes) => signedRequest(sending, url, bytes));
    if (Date.now() + destination.timeoutSeconds * SECOND_MS + SETTLE_MS > lease.expiresAt) break;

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
    if (succeeded(record)) return chainOf(sending, url, answer, secrets);
  }
  return undefined;
}

export async function http(env: Env, sending: Sending, body: Body) {
  const tries: HttpTry[] = [];
  const chain = await tryUrls(env, sending, body, tries).catch((error: unknown) => {
    // Once a request has gone out, its result must reach the ledger.
    if (tries.length === 0) throw error;
    return undefined;
  });
  return outcomeOf(sending.destination, tries, chain);
}
