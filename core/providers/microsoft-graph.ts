import { sha256Hex } from '../crypto.ts';
import { isObject } from '../payloads/value.ts';
import { HOUR_SECONDS } from '../units.ts';
import { allHave, fieldsOf, listOf, sharedType, textIn, withJsonBody } from './fields.ts';
import { handshakePayload } from './handshakes.ts';
import type { Provider, ReceivedCall } from './provider.ts';
import { textReply } from './replies.ts';
import { Refusal, isSecret, mismatch, verifier } from './schemes/scheme.ts';

const notificationsOf = (call: ReceivedCall) => listOf(call.payload.at('value'));

export const microsoftGraph: Provider = {
  name: 'microsoft-graph',
  title: 'Microsoft Graph',
  setup: `Create a subscription through the Graph API, with this URL as notificationUrl and a clientState that you make up.
Enter that clientState here.`,
  testedAgainst: 'description',
  signatureHeaders: () => [],

  verify: verifier(async (call, { secret }) => {
    const notifications = notificationsOf(call);
    if (!allHave(notifications, 'clientState')) throw new Refusal('clientState missing from a notification');
    const [state = '', ...others] = new Set(notifications.map((item) => textIn(item, 'clientState')));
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
