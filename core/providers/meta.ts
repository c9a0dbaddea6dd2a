import type { z } from 'zod';
import { type Value, valueAt } from '../payloads/value.ts';
import { sha256Hex } from '../secrets/crypto.ts';
import { DAY_SECONDS } from '../units.ts';
import { dotted, listOf, sharedType, textIn } from './fields.ts';
import type { Provider, Zod } from './provider.ts';
import { textReply } from './replies.ts';
import { bodyHmac } from './schemes/hmac.ts';
import { isSecret } from './schemes/scheme.ts';

const schema = (z: Zod) =>
  z.object({
    verifyToken: z
      .string()
      .trim()
      .min(1)
      .optional()
      .describe('The verify token that you enter at Meta beside the URL. Without it, any token passes the handshake.'),
  });

const changesOf = (entry: Value) => listOf(valueAt(entry, ['changes']));

const isAboutMessages = (change: Value) => ['messages', 'statuses'].some((key) => valueAt(change, ['value', key]));

/** Without a time or a message's id, a change that happens twice, such as a number being flagged, looks the same. */
const isUnique = (entry: Value) =>
  textIn(entry, 'time') || (changesOf(entry).length > 0 && changesOf(entry).every(isAboutMessages));

export const meta: Provider<z.infer<ReturnType<typeof schema>>> = {
  name: 'meta',
  title: 'Meta and WhatsApp',
  setup: `In the app's dashboard, open App settings > Basic and copy the App secret.
Make up a verify token, and enter it both here and at Meta, beside this URL.`,
  testedAgainst: 'description',
  ...bodyHmac({ header: 'X-Hub-Signature-256', prefix: 'sha256=', encoding: 'hex' }),
  options: { schema },
  secretOptions: ['verifyToken'],
  // Meta sends each parameter in both spellings.
  credentials: () => ({ query: ['hub.verify_token', 'hub_verify_token'] }),
  signatureHeaders: () => ['x-hub-signature-256', 'x-hub-signature'],
  // The signature header is GitHub's too.
  recognises: (headers) => 'x-hub-signature-256' in headers && /facebook|fb\.me/i.test(headers['user-agent'] ?? ''),

  async handshake(call, { options: { verifyToken } }) {
    if (call.method !== 'GET') return undefined;
    const query = new URL(call.url).searchParams;
    const challenge = query.get('hub.challenge');
    if (query.get('hub.mode') !== 'subscribe' || !challenge) return undefined;
    const refused = verifyToken && !(await isSecret(query.get('hub.verify_token') ?? '', verifyToken));
    return { reply: refused ? textReply('hub.verify_token does not match', 403) : textReply(challenge) };
  },

  // A call is a batch with no id of its own.
  eventId({ payload, body }) {
    const entries = listOf(payload.at('entry'));
    return entries.length > 0 && entries.every(isUnique) ? sha256Hex(body) : undefined;
  },
  eventType({ payload }) {
    const changes = listOf(payload.at('entry')).flatMap(changesOf);
    return dotted(payload.textAt('object'), sharedType(changes.map((change) => textIn(change, 'field'))));
  },
  retryHorizonSeconds: 7 * DAY_SECONDS,
};
