// How Postern signs its own deliveries.
import { base64, hex } from '@scure/base';
import { type Bytes, randomBytes } from '../bytes.ts';
import { remembering } from '../remembering.ts';
import { hmac } from '../secrets/crypto.ts';

const PREFIX = 'whsec_';
const STANDARD_SECRET = /^whsec_(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{4}|[A-Za-z0-9+/]{3}=|[A-Za-z0-9+/]{2}==)$/;

export const newSigningSecret = () => PREFIX + base64.encode(randomBytes(32));

/** The receiver's library would decode what follows the prefix, so such a secret must decode. */
export const isUsableSigningSecret = (secret: string) => !secret.startsWith(PREFIX) || STANDARD_SECRET.test(secret);

const keyOf = remembering((secret) =>
  secret.startsWith(PREFIX) ? Uint8Array.from(atob(secret.slice(PREFIX.length)), (byte) => byte.charCodeAt(0)) : secret,
);

/** One entry of `webhook-signature`, as Standard Webhooks defines it. */
export const standardSignature = async (secret: string, id: string, timestamp: string, body: Bytes) =>
  `v1,${base64.encode(await hmac('SHA-256', keyOf(secret), `${id}.${timestamp}.`, body))}`;

/** Keyed with the secret as it is shown, prefix and all. */
export const bodySignature = async (secret: string, body: Bytes) =>
  `sha256=${hex.encode(await hmac('SHA-256', secret, body))}`;
