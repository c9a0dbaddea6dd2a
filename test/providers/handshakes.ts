import { Webhook, WebhookAsymmetric } from 'standardwebhooks';
import { form, json } from '../../core/examples/example.ts';
import { mac, senderNamed, signedBy } from './senders.ts';

const SCRIPT = '<script>alert(1)</script>';
const TEXT = 'text/plain; charset=utf-8';

const inJson = (value) => ({ status: 200, contentType: 'application/json', body: JSON.stringify(value) });
const empty = () => ({ status: 200, body: '' });

const challenge = (library) => ({
  needs: 'the secret',
  request: json({}, { 'webhook-id': 'msg_1', 'webhook-challenge': 'abc' }),
  reply: (secret) => ({
    status: 204,
    headers: { 'webhook-challenge-response': library(secret).endpointVerificationResponse('abc') },
  }),
});

/** One with no `needs` is unsigned, and is always answered. */
export const handshakes = [
  {
    name: 'Slack events',
    sender: 'slack',
    needs: 'a signature, once there is a secret',
    request: json({ type: 'url_verification', challenge: SCRIPT }),
    reply: () => inJson({ challenge: SCRIPT }),
  },
  { name: 'Slack commands', sender: 'slack', request: form({ ssl_check: '1', token: 't' }), reply: empty },
  {
    name: 'Zoom',
    sender: 'zoom',
    needs: 'the secret',
    request: json({ event: 'endpoint.url_validation', payload: { plainToken: 'abc_1-2' } }),
    reply: (secret) => inJson({ plainToken: 'abc_1-2', encryptedToken: mac(secret, 'abc_1-2') }),
  },
  {
    name: 'Discord interactions',
    sender: 'discord',
    needs: 'the secret',
    request: json({ id: '1', type: 1 }),
    reply: () => inJson({ type: 1 }),
  },
  {
    name: 'Discord events',
    sender: 'discord',
    needs: 'the secret',
    request: json({ type: 0 }),
    reply: () => ({ status: 204, contentType: 'application/json', body: '' }),
  },
  {
    name: 'Meta',
    sender: 'meta',
    options: { verifyToken: 'made-up-token' },
    method: 'GET',
    query: `?hub.mode=subscribe&hub.verify_token=made-up-token&hub.challenge=${encodeURIComponent(SCRIPT)}`,
    request: { headers: {} },
    reply: () => ({ status: 200, contentType: TEXT, body: SCRIPT }),
  },
  {
    name: 'Microsoft Graph',
    sender: 'microsoft-graph',
    query: `?validationToken=Validation%3A+${encodeURIComponent(SCRIPT)}`,
    request: { headers: { 'content-type': 'text/plain' }, body: '' },
    reply: () => ({ status: 200, contentType: TEXT, body: `Validation: ${SCRIPT}` }),
  },
  { name: 'Notion', sender: 'notion', request: json({ verification_token: 'secret_offered' }), reply: empty },
  { name: 'WooCommerce', sender: 'woocommerce', request: form({ webhook_id: '12' }), reply: empty },
  { name: 'Standard Webhooks', sender: 'standard-webhooks', ...challenge((secret) => new Webhook(secret)) },
  {
    name: 'Standard Webhooks v2a',
    sender: 'standard-webhooks, v2a',
    ...challenge((secret) => new WebhookAsymmetric('ep_1', [secret])),
  },
].map(({ sender: name, options, method = 'POST', query = '', request, ...handshake }) => {
  const sender = senderNamed(name);
  return {
    ...handshake,
    sender,
    options: options ?? sender.options,
    /** Signed with these keys, if it is a handshake that its provider signs. */
    call: async (keys, address) =>
      handshake.needs
        ? signedBy(sender, keys, address, Date.now(), request)
        : { method, url: address + query, ...request },
  };
});
