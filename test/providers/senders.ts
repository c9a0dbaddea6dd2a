// A stand-in for every provider. It signs with the provider's SDK where that can sign, and else with node:crypto: never
// with the code under test.
import { createHmac, generateKeyPairSync, randomBytes, randomUUID, sign } from 'node:crypto';
import { Signature as HubSpot } from '@hubspot/api-client/lib/src/utils/signature.js';
import { signWebhookPayload as signNotion } from '@notionhq/client';
import { sign as signGitHub } from '@octokit/webhooks-methods';
import { Webhook, WebhookAsymmetricSigner } from 'standardwebhooks';
import Stripe from 'stripe';
import { Webhook as Svix } from 'svix';
import twilio from 'twilio/lib/webhooks/webhooks.js';
import { json, seconds } from '../../core/examples/example.ts';
import { examples } from '../../core/examples/index.ts';
import { HOUR_MS } from '../../core/units.ts';

export const mac = (secret, text, encoding = 'hex', hash = 'sha256') =>
  createHmac(hash, secret).update(text).digest(encoding);

const textKeys = () => ({ secret: `made-up-${randomBytes(12).toString('hex')}` });
const standardKeys = (prefix = '') => ({ secret: `${prefix}whsec_${randomBytes(24).toString('base64')}` });

function ed25519Keys(show) {
  const { publicKey, privateKey } = generateKeyPairSync('ed25519');
  return { secret: show(publicKey.export({ type: 'spki', format: 'der' }).subarray(-32)), privateKey };
}
const whpkKeys = () => ed25519Keys((raw) => `whpk_${raw.toString('base64')}`);

const standardHeaders = (family, id, now, signature) => ({
  [`${family}-id`]: id,
  [`${family}-timestamp`]: String(seconds(now)),
  [`${family}-signature`]: signature,
});

const standard = (family = 'webhook', Library = Webhook) => ({
  keys: standardKeys,
  proof: `${family}-signature`,
  timed: true,
  afresh: true,
  request: () => json({ type: 'user.created', data: { id: 'user_1' } }, { [`${family}-id`]: `msg_${randomUUID()}` }),
  type: 'user.created',
  sign({ secret, headers, body, now }) {
    const id = headers[`${family}-id`] ?? `msg_${randomUUID()}`;
    return standardHeaders(family, id, now, new Library(secret.replace('v1,', '')).sign(id, new Date(now), body));
  },
});

/** A sender that puts one value in one header. */
const inHeader = (proof, value, more) => ({ proof, sign: async (call) => ({ [proof]: await value(call) }), ...more });

const bodyMac = (proof, type, { prefix = '', encoding = 'hex', hash = 'sha256', ...more } = {}) =>
  inHeader(proof, ({ secret, body }) => prefix + mac(secret, body, encoding, hash), { type, ...more });

const v0 = (proof, timestampHeader, type) => ({
  proof,
  type,
  timed: true,
  afresh: true,
  sign: ({ secret, body, now }) => ({
    [proof]: `v0=${mac(secret, `v0:${seconds(now)}:${body}`)}`,
    [timestampHeader]: String(seconds(now)),
  }),
});

const stripeHeader = ({ secret, body, now }) =>
  Stripe.webhooks.generateTestHeaderString({ payload: body, secret, timestamp: seconds(now) });

const gitlabRequest = () =>
  json({ object_kind: 'push' }, { 'x-gitlab-event': 'Push Hook', 'idempotency-key': randomUUID() });

const plain = { request: () => json({ note: 'héllo' }), hasId: false };

const twilioJsonUrl = ({ url, body }) => `${url}?bodySHA256=${twilio.getExpectedBodyHash(body)}`;
export const formFields = (body) => Object.fromEntries(new URLSearchParams(body));

const definitions = {
  stripe: inHeader('stripe-signature', stripeHeader, { type: 'payment_intent.succeeded', timed: true, afresh: true }),
  github: inHeader('x-hub-signature-256', ({ secret, body }) => signGitHub(secret, body), { type: 'push' }),
  gitlab: { ...standard(), request: gitlabRequest, type: 'push', sign: signGitLab },
  'gitlab, secret token': inHeader('x-gitlab-token', ({ secret }) => secret, {
    request: gitlabRequest,
    type: 'push',
    signsBody: false,
  }),
  shopify: bodyMac('x-shopify-hmac-sha256', 'orders/create', { encoding: 'base64' }),
  slack: v0('x-slack-signature', 'x-slack-request-timestamp', 'app_mention'),
  twilio: inHeader(
    'x-twilio-signature',
    ({ secret, url, body }) => twilio.getExpectedTwilioSignature(secret, url, formFields(body)),
    { type: 'message.received', afresh: true, reply: { status: 200, body: /<Response\/>$/ } },
  ),
  'twilio, JSON': inHeader(
    'x-twilio-signature',
    ({ secret, url }) => twilio.getExpectedTwilioSignature(secret, url, {}),
    {
      ...plain,
      url: twilioJsonUrl,
      afresh: true,
      reply: { status: 200, body: /<Response\/>$/ },
    },
  ),
  telegram: inHeader('x-telegram-bot-api-secret-token', ({ secret }) => secret, { type: 'message', signsBody: false }),
  linear: bodyMac('linear-signature', 'Issue.create', { timed: true, staleMs: 9 * HOUR_MS }),
  jira: bodyMac('x-hub-signature', 'jira:issue_created', { prefix: 'sha256=' }),
  notion: inHeader('x-notion-signature', ({ secret, body }) => signNotion({ body, verificationToken: secret }), {
    type: 'page.created',
  }),
  typeform: bodyMac('typeform-signature', 'form_response', { prefix: 'sha256=', encoding: 'base64' }),
  calendly: inHeader('calendly-webhook-signature', stripeHeader, {
    type: 'invitee.created',
    staleMs: 26 * HOUR_MS,
    timed: true,
    afresh: true,
  }),
  calcom: bodyMac('x-cal-signature-256', 'BOOKING_CREATED'),
  zoom: { ...v0('x-zm-signature', 'x-zm-request-timestamp', 'meeting.started'), staleMs: 3 * HOUR_MS },
  sendgrid: {
    keys() {
      const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
      return { secret: publicKey.export({ type: 'spki', format: 'der' }).toString('base64'), privateKey };
    },
    proof: 'x-twilio-email-event-webhook-signature',
    type: 'batch',
    staleMs: 26 * HOUR_MS,
    timed: true,
    sign: ({ privateKey, body, now }) => ({
      'x-twilio-email-event-webhook-signature': sign('sha256', Buffer.from(seconds(now) + body), privateKey).toString(
        'base64',
      ),
      'x-twilio-email-event-webhook-timestamp': String(seconds(now)),
    }),
  },
  svix: standard('svix', Svix),
  'svix, standard header names': standard('webhook', Svix),
  clerk: standard('svix', Svix),
  resend: standard('svix', Svix),
  supabase: {
    ...standard(),
    keys: () => standardKeys('v1,'),
    request: exampleOf('supabase'),
    type: 'before-user-created',
    reply: { status: 200, body: /^\{\}$/ },
  },
  openai: standard(),
  vercel: bodyMac('x-vercel-signature', 'deployment.succeeded', { hash: 'sha1' }),
  sentry: bodyMac('sentry-hook-signature', 'issue.created', { hasId: false }),
  discord: {
    keys: () => ed25519Keys((raw) => raw.toString('hex')),
    proof: 'x-signature-ed25519',
    request: () => json({ id: randomUUID(), type: 2, data: { name: 'status' } }),
    type: 'application_command',
    staleMs: HOUR_MS,
    timed: true,
    reply: { status: 200, body: /^\{"type":5\}$/ },
    sign: ({ privateKey, body, now }) => ({
      'x-signature-ed25519': sign(null, Buffer.from(seconds(now) + body), privateKey).toString('hex'),
      'x-signature-timestamp': String(seconds(now)),
    }),
  },
  meta: bodyMac('x-hub-signature-256', 'whatsapp_business_account.messages', {
    prefix: 'sha256=',
    request: () =>
      json({
        object: 'whatsapp_business_account',
        entry: [{ id: '1', changes: [{ field: 'messages', value: { messages: [{ id: randomUUID() }] } }] }],
      }),
  }),
  paddle: inHeader(
    'paddle-signature',
    ({ secret, body, now }) => `ts=${seconds(now)};h1=${mac(secret, `${seconds(now)}:${body}`)}`,
    { type: 'transaction.completed', timed: true, afresh: true },
  ),
  square: inHeader('x-square-hmacsha256-signature', ({ secret, url, body }) => mac(secret, url + body, 'base64'), {
    request: () => json({ event_id: randomUUID(), type: 'payment.created' }),
    type: 'payment.created',
    afresh: true,
  }),
  hubspot: {
    proof: 'x-hubspot-signature-v3',
    request: () =>
      json([{ eventId: 1, objectId: randomUUID(), subscriptionType: 'contact.creation', attemptNumber: 0 }]),
    type: 'contact.creation',
    timed: true,
    afresh: true,
    sign: ({ secret, url, body, now }) => ({
      'x-hubspot-signature-v3': HubSpot.getSignature('POST', 'v3', {
        clientSecret: secret,
        url,
        requestBody: body,
        timestamp: now,
      }),
      'x-hubspot-request-timestamp': String(now),
    }),
  },
  mailgun: {
    proofField: 'signature',
    request(now, { secret }) {
      const [timestamp, token] = [String(seconds(now)), randomBytes(25).toString('hex')];
      const signature = { timestamp, token, signature: mac(secret, timestamp + token) };
      return json({ signature, 'event-data': { id: 'a', event: 'delivered' } });
    },
    type: 'delivered',
    timed: true,
    staleMs: 10 * HOUR_MS,
    signsBody: false,
  },
  woocommerce: bodyMac('x-wc-webhook-signature', 'order.updated', {
    encoding: 'base64',
    request: () => json({ id: 7 }, { 'x-wc-webhook-topic': 'order.updated', 'x-wc-webhook-delivery-id': randomUUID() }),
  }),
  'microsoft-graph': {
    proofField: 'clientState',
    request: (_now, { secret }) => json({ value: [{ id: randomUUID(), changeType: 'created', clientState: secret }] }),
    type: 'created',
    signsBody: false,
  },
  'standard-webhooks': standard(),
  'standard-webhooks, v1a': {
    ...standard(),
    keys: whpkKeys,
    afresh: false,
    sign({ privateKey, headers: { 'webhook-id': id }, body, now }) {
      const signature = sign(null, Buffer.from(`${id}.${seconds(now)}.${body}`), privateKey);
      return standardHeaders('webhook', id, now, `v1a,${signature.toString('base64')}`);
    },
  },
  'standard-webhooks, v2a': {
    ...standard(),
    keys: whpkKeys,
    options: { endpointId: 'ep_1' },
    afresh: false,
    sign({ privateKey, headers: { 'webhook-id': id }, body, now }) {
      const seed = privateKey.export({ type: 'pkcs8', format: 'der' }).subarray(-32);
      const signer = new WebhookAsymmetricSigner(`whsk_${seed.toString('base64')}`);
      return standardHeaders('webhook', id, now, signer.sign('ep_1', id, new Date(now), body));
    },
  },
  postern: standard(),
  'static-secret': inHeader('x-webhook-secret', ({ secret }) => secret, { ...plain, signsBody: false }),
  'basic-auth': inHeader('authorization', ({ secret }) => `Basic ${Buffer.from(secret).toString('base64')}`, {
    ...plain,
    keys: () => ({ secret: `shop:pä:ss-${randomUUID()}` }),
    signsBody: false,
  }),
  hmac: bodyMac('x-signature', undefined, plain),
  'hmac, SHA-1 in its own header': bodyMac('x-shop-check', undefined, {
    ...plain,
    hash: 'sha1',
    options: { header: 'X-Shop-Check', algorithm: 'sha1', encoding: 'hex' },
  }),
  'hmac, with time and URL': {
    ...plain,
    options: {
      algorithm: 'sha512',
      encoding: 'base64url',
      prefix: 'v1 ',
      signedString: '{method} {url}\n{timestamp}\n{body}',
      timestampHeader: 'X-Sent-At',
      timestampFormat: 'iso8601',
    },
    proof: 'x-signature',
    timed: true,
    afresh: true,
    sign({ secret, url, body, now }) {
      const time = new Date(now).toISOString();
      return {
        'x-sent-at': time,
        'x-signature': `v1 ${mac(secret, `POST ${url}\n${time}\n${body}`, 'base64url', 'sha512')}`,
      };
    },
  },
};

/** GitLab sends its idempotency key as the message id too. */
function signGitLab(call) {
  return standard().sign({ ...call, headers: { 'webhook-id': call.headers['idempotency-key'] } });
}

function exampleOf(provider) {
  return (now) => examples.find((example) => example.provider === provider).request(now);
}

export const senders = Object.entries(definitions).map(([name, definition]) => {
  const provider = name.split(',')[0];
  const defaults = { keys: textKeys, options: {}, signsBody: true, hasId: true, request: exampleOf(provider) };
  return { name, provider, ...defaults, ...definition };
});

export const senderNamed = (name) => senders.find((sender) => sender.name === name);

/** A new event, or the given request, signed as the sender would. */
export async function signedBy(sender, keys, address, now = Date.now(), request = sender.request(now, keys)) {
  const url = sender.url?.({ ...request, url: address }) ?? address;
  const signature = await sender.sign?.({ ...request, ...keys, url, now });
  return { url, body: request.body, headers: { ...request.headers, ...signature } };
}
