import { equalBytes } from '@noble/curves/utils.js';
import { type Bytes, toBytes } from '../bytes.ts';
import { type Payload, shallowPayload } from '../payloads/payload.ts';
import { isObject } from '../payloads/value.ts';
import { sha256Hex } from '../secrets/crypto.ts';
import { MASK } from '../secrets/mask.ts';
import { HOUR_SECONDS } from '../units.ts';
import { allHave, fieldsOf, listOf, sharedType, textIn, withJsonBody } from './fields.ts';
import { handshakePayload } from './handshakes.ts';
import type { Provider } from './provider.ts';
import { textReply } from './replies.ts';
import { Refusal, isSecret, mismatch, verifier } from './schemes/scheme.ts';

const STATE_CHARACTERS = 255;
/** The field as it is written, with a value of at most that many characters or escapes. */
const STATE = /("clientState"\s*:\s*)("(?:[^"\\\p{Cc}]|\\["\\/bfnrt]|\\u[\da-fA-F]{4}){0,255}")/gu;

const notificationsOf = ({ payload }: { payload: Payload }) => listOf(payload.at('value'));

const statesOf = (call: { payload: Payload }) =>
  new Set(notificationsOf(call).map((item) => textIn(item, 'clientState')));

/** Changes no other byte. Graph writes UTF-8, so any other body is left as it is. */
function replaceStates(body: Bytes, states: Set<string | undefined>, replacement: string): Bytes {
  const text = new TextDecoder('utf-8', { fatal: false, ignoreBOM: true }).decode(body);
  if (!equalBytes(toBytes(text), body)) return body;
  return toBytes(
    text.replace(STATE, (field, name: string, state: string) =>
      states.has(JSON.parse(state) as string) ? name + JSON.stringify(replacement) : field,
    ),
  );
}

export const microsoftGraph: Provider = {
  name: 'microsoft-graph',
  title: 'Microsoft Graph',
  setup: `Create a subscription through the Graph API, with this URL as notificationUrl and a clientState that you make up.
Enter that clientState here.`,
  testedAgainst: 'description',
  signatureHeaders: () => [],
  isSignedInBody: (call) => allHave(notificationsOf(call), 'clientState'),

  secretInBody: {
    hide({ body, headers }) {
      const states = statesOf({ payload: shallowPayload(body, headers) });
      const [first, ...others] = states;
      if (states.size === 0) return { body };
      // Restoring would fill in masks that the sender wrote too, and so swell a forgery up to 60 times.
      const holdsMask = replaceStates(body, new Set([MASK]), '').length < body.length;
      const canPass = first && first.length <= STATE_CHARACTERS && others.length === 0 && !holdsMask;
      return { body: replaceStates(body, states, MASK), secret: canPass ? first : undefined };
    },
    restore: (body, secret) => replaceStates(body, new Set([MASK]), secret),
  },

  verify: verifier(async (call, { secret }) => {
    if (!allHave(notificationsOf(call), 'clientState')) throw new Refusal('clientState missing from a notification');
    const [state = '', ...others] = statesOf(call);
    if (!(await isSecret(state, secret)) || others.length > 0) throw mismatch('clientState');
  }),

  async sign(call, { secret }) {
    const fields = fieldsOf(call, 'data');
    const items = listOf(fields.value).filter(isObject);
    const notifications = items.length > 0 ? items : [{}];
    return withJsonBody(call, { ...fields, value: notifications.map((item) => ({ ...item, clientState: secret })) });
  },

  async handshake(call) {
    const token = new URL(call.url).searchParams.get('validationToken');
    const payload = token ? handshakePayload(call) : undefined;
    return token && payload && !payload.at('value') ? { reply: textReply(token) } : undefined;
  },

  // Two changes to one resource look alike, unless the notifications have their optional ids.
  eventId: (call) => (allHave(notificationsOf(call), 'id') ? sha256Hex(call.body) : undefined),
  eventType: (call) =>
    sharedType(notificationsOf(call).map((item) => textIn(item, 'changeType') ?? textIn(item, 'lifecycleEvent'))),
  retryHorizonSeconds: 4 * HOUR_SECONDS,
};
