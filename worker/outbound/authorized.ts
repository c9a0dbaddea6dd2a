// Sends a request under a destination's `auth`.
import { base64 } from '@scure/base';
import { LRUCache } from 'lru-cache';
import type { Auth } from '../../core/api/destination-auth.ts';
import { toBytes } from '../../core/bytes.ts';
import { Payload } from '../../core/payloads/payload.ts';
import { textOf, type Value, valueAt } from '../../core/payloads/value.ts';
import { HOUR_SECONDS, KiB, SECOND_MS } from '../../core/units.ts';
import type { Env } from '../env.ts';
import { type Answer, type Deadline, isSuccess, type OutboundRequest, send } from './client.ts';

type OAuth = Extract<Auth, { type: 'oauth2' }>;

const tokens = new LRUCache<string, { token: string; renewAt: number }>({ max: 500 });

function tokenIn(reply: Value | undefined) {
  const [token, seconds] = [valueAt(reply, ['access_token']), Number(textOf(valueAt(reply, ['expires_in'])))];
  if (typeof token !== 'string' || !/^[ -~]+$/.test(token)) return undefined;
  return { token, seconds: seconds > 0 && Number.isFinite(seconds) ? seconds : HOUR_SECONDS };
}

const basicCredentials = (user: string, password: string) => base64.encode(toBytes(`${user}:${password}`));

/** RFC 6749, section 2.3.1, has both parts form-encoded first. */
const clientCredentials = (auth: OAuth) =>
  basicCredentials(encodeURIComponent(auth.clientId), encodeURIComponent(auth.clientSecret));

function tokenRequest(auth: OAuth): OutboundRequest {
  const inBody = auth.credentialsIn === 'body';
  const form = new URLSearchParams({
    grant_type: 'client_credentials',
    ...(auth.scope && { scope: auth.scope }),
    ...(auth.audience && { audience: auth.audience }),
    ...(inBody && { client_id: auth.clientId, client_secret: auth.clientSecret }),
  });
  const headers = {
    'content-type': 'application/x-www-form-urlencoded',
    accept: 'application/json',
    ...(!inBody && { authorization: `Basic ${clientCredentials(auth)}` }),
  };
  return { method: 'POST', url: auth.tokenUrl, headers, body: form.toString() };
}

/** The token, or the answer that stands for an attempt without one. */
async function tokenFor(env: Env, auth: OAuth, deadline: Deadline, refused?: string): Promise<string | Answer> {
  const key = JSON.stringify(auth);
  const cached = tokens.get(key);
  if (cached && cached.renewAt > Date.now() && cached.token !== refused) return cached.token;

  const answer = await send(env, tokenRequest(auth), deadline, 64 * KiB);
  const parsed = new Payload(toBytes(answer.text ?? ''), { 'content-type': 'application/json' }).parse();
  const reply = tokenIn(isSuccess(answer) && parsed.ok ? parsed.value : undefined);
  if (reply) {
    const { token, seconds } = reply;
    tokens.set(key, { token, renewAt: Date.now() + 0.9 * seconds * SECOND_MS });
    return token;
  }
  const cause = isSuccess(answer)
    ? 'its reply has no access_token'
    : (answer.error ?? `it answered ${answer.statusCode}`);
  // The status is not the target's, and a successful reply may hold a token under another name.
  const text = isSuccess(answer) ? null : answer.text;
  return { ...answer, statusCode: null, error: `no token from the OAuth2 endpoint: ${cause}`, text };
}

export interface AuthorizedAnswers {
  /** The 401 that led to a fresh token. */
  superseded?: Answer;
  answer: Answer;
  /** What a reply must not be seen to echo. */
  secrets: string[];
}

/** `build` is called for each request, since a streamed body can be sent only once. */
export async function sendAuthorized(
  env: Env,
  auth: Auth | null,
  build: () => Promise<OutboundRequest>,
  deadline: Deadline,
  keepBytes: number,
): Promise<AuthorizedAnswers> {
  const sendWith = async (authorization?: string) => {
    const request = await build();
    const headers = { ...request.headers, ...(authorization && { authorization }) };
    return send(env, { ...request, headers }, deadline, keepBytes);
  };
  if (!auth) return { answer: await sendWith(), secrets: [] };
  if (auth.type === 'bearer') return { answer: await sendWith(`Bearer ${auth.token}`), secrets: [auth.token] };
  if (auth.type === 'basic') {
    const credentials = basicCredentials(auth.username, auth.password);
    return { answer: await sendWith(`Basic ${credentials}`), secrets: [credentials, auth.password || auth.username] };
  }

  const secrets = [auth.clientSecret, clientCredentials(auth)];
  const token = await tokenFor(env, auth, deadline);
  if (typeof token !== 'string') return { answer: token, secrets };
  const answer = await sendWith(`Bearer ${token}`);
  if (answer.statusCode !== 401) return { answer, secrets: [...secrets, token] };
  const fresh = await tokenFor(env, auth, deadline, token);
  if (typeof fresh !== 'string') return { superseded: answer, answer: fresh, secrets: [...secrets, token] };
  return { superseded: answer, answer: await sendWith(`Bearer ${fresh}`), secrets: [...secrets, token, fresh] };
}
