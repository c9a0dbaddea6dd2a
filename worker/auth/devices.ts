// A browser that has signed in gets a lasting cookie to show for it. It grants nothing but a count of wrong passwords
// of its own, which no stranger can use up. It is signed with the password's hash, and so ends with the password.
import { timingSafeEqual } from 'node:crypto';
import { hex } from '@scure/base';
import { toBytes } from '../../core/bytes.ts';
import { newToken } from '../../core/ids.ts';
import { hmac } from '../../core/secrets/crypto.ts';
import { DAY_SECONDS } from '../../core/units.ts';
import { readCookie, setCookie } from './cookies.ts';

const KEPT_SECONDS = 365 * DAY_SECONDS;

const signatureOf = async (id: string, passwordHash: string) => hex.encode(await hmac('SHA-256', passwordHash, id));

export async function rememberDevice(request: Request, response: Response, passwordHash: string) {
  const id = newToken();
  setCookie(request, response, 'device', `${id}.${await signatureOf(id, passwordHash)}`, KEPT_SECONDS);
}

/** The browser's id, if it has signed in with this password before. */
export async function knownDevice(request: Request, passwordHash: string) {
  const [, id, signature] = /^(\w+)\.([\da-f]{64})$/.exec(readCookie(request, 'device') ?? '') ?? [];
  if (!id || !signature) return undefined;
  return timingSafeEqual(toBytes(signature), toBytes(await signatureOf(id, passwordHash))) ? id : undefined;
}
