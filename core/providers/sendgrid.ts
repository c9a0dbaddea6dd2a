import { DER } from '@noble/curves/abstract/der.js';
import { bytesToNumberBE, numberToBytesBE } from '@noble/curves/utils.js';
import { hex } from '@scure/base';
import { type Bytes, joinBytes } from '../bytes.ts';
import { sha256Hex } from '../secrets/crypto.ts';
import { DAY_SECONDS, HOUR_SECONDS } from '../units.ts';
import { allHave, hasHeader, listOf, sharedType, textIn, withBodyHash } from './fields.ts';
import type { Provider } from './provider.ts';
import { SIGNATURE_BYTES, publicKeyScheme } from './schemes/public-key.ts';
import { decoded, headerOf } from './schemes/scheme.ts';
import { type Timed, timedOptions } from './schemes/timestamps.ts';

const TIMESTAMP_HEADER = 'X-Twilio-Email-Event-Webhook-Timestamp';
const P256_SPKI_BYTES = 91;
const HALF = SIGNATURE_BYTES / 2;

/** SendGrid shows bare base64; people also keep the key as PEM. */
function readKey(secret: string): Bytes | undefined {
  const key = decoded('base64', secret.replace(/-----(BEGIN|END) PUBLIC KEY-----|\s/g, ''));
  return key?.length === P256_SPKI_BYTES ? key : undefined;
}

function fromDer(signature: Bytes): Bytes | undefined {
  try {
    const { r, s } = DER.toSig(signature);
    return joinBytes([numberToBytesBE(r, HALF), numberToBytesBE(s, HALF)]);
  } catch {
    return undefined;
  }
}

const toDer = (signature: Bytes) =>
  hex.decode(
    DER.hexFromSig({ r: bytesToNumberBE(signature.slice(0, HALF)), s: bytesToNumberBE(signature.slice(HALF)) }),
  );

export const sendgrid: Provider<Timed> = {
  name: 'sendgrid',
  title: 'SendGrid',
  setup: `In SendGrid, open Settings > Mail Settings > Event Webhooks, add this URL and turn on signature verification.
Save, open the webhook again, and copy its verification key.`,
  testedAgainst: 'sdk',
  ...publicKeyScheme({
    header: 'X-Twilio-Email-Event-Webhook-Signature',
    timestampHeader: TIMESTAMP_HEADER,
    keyType: { algorithm: { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' }, publicFormat: 'spki' },
    encoding: 'base64',
    readKey,
    keyProblem: 'Expected the verification key, which is base64 and starts with MFkw.',
    wrapping: { unwrap: fromDer, wrap: toDer },
  }),
  // SendGrid retries for a day, and its own libraries check no age.
  options: timedOptions(DAY_SECONDS + HOUR_SECONDS),
  recognises: hasHeader('x-twilio-email-event-webhook-signature'),

  // A batch is a repeat only if every event in it is. An inbound email has no id, so all that is signed stands for one.
  eventId(call) {
    const events = listOf(call.payload.at());
    if (!allHave(events, 'sg_event_id')) return withBodyHash(headerOf(call, TIMESTAMP_HEADER), call);
    return sha256Hex(JSON.stringify(events.map((event) => textIn(event, 'sg_event_id') ?? '').toSorted()));
  },
  eventType: ({ payload }) => sharedType(listOf(payload.at()).map((event) => textIn(event, 'event'))),
  retryHorizonSeconds: DAY_SECONDS,
};
