// What is particular to one provider's signature. What all share is in contract.test.ts.
import { Webhook } from 'standardwebhooks';
import twilio from 'twilio/lib/webhooks/webhooks.js';
import { describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { ADDRESS, keying, received, verify } from '../../test/providers/direct.ts';
import { mac, senderNamed, senders, signedBy } from '../../test/providers/senders.ts';
import { form, json } from '../examples/example.ts';
import { providers } from './index.ts';

const NOW = Date.UTC(2026, 5, 1, 12);
const SECONDS = String(NOW / 1000);
const SECRET = 'made-up secret';
const body = '{"a":1}';

async function outcome(provider, call, secret = SECRET, options = {}, now = NOW) {
  const verdict = await verify(provider, { body, ...call }, secret, options, now);
  return verdict.valid ? 'valid' : verdict.reason;
}

test('only a scheme that needs the payload parses it', async () => {
  const parsing = [];
  for (const sender of senders) {
    const keys = sender.keys();
    const call = received(await signedBy(sender, keys, ADDRESS));
    const parse = vi.spyOn(call.payload, 'parse');
    await providers[sender.provider].verify(call, keying(sender.provider, keys.secret, sender.options));
    if (parse.mock.calls.length > 0) parsing.push(sender.name);
  }
  expect(parsing).toEqual(['linear', 'mailgun', 'microsoft-graph']);
});

test('a body that is no text verifies byte for byte', async () => {
  const headers = { 'x-hub-signature-256': `sha256=${mac(SECRET, Buffer.from([0, 255, 254]))}` };
  expect(await outcome('github', { headers, body: new Uint8Array([0, 255, 254]) })).toBe('valid');
  expect(await outcome('github', { headers, body: new Uint8Array([0, 254, 255]) })).toMatch(/does not match/);
});

describe('Stripe', () => {
  const good = mac(SECRET, `${SECONDS}.${body}`);
  const call = (fields) => ({ headers: { 'stripe-signature': `t=${SECONDS},${fields}` } });

  test('takes any v1 signature, and no other kind', async () => {
    expect(await outcome('stripe', call(`v1=${'0'.repeat(64)},v1=junk,v1=${good},v0=1`))).toBe('valid');
    expect(await outcome('stripe', call(`v0=${good}`))).toMatch(/malformed/);
  });

  test.each([
    [300_999, {}, 'valid'],
    [301_000, {}, 'timestamp 5 minutes old; the tolerance is 300 s'],
    [3_600_000, { toleranceSeconds: 3600 }, 'valid'],
    [-11_000, { toleranceSeconds: 10 }, 'timestamp 11 seconds in the future; the tolerance is 10 s'],
  ])('%i ms later with %o: %s', async (ms, options, expected) => {
    expect(await outcome('stripe', call(`v1=${good}`), SECRET, options, NOW + ms)).toBe(expected);
  });
});

describe('Standard Webhooks', () => {
  const key = Buffer.from('made-up key of 26 letters.');
  const secret = `whsec_${key.toString('base64')}`;
  const entry = (under) => `v1,${mac(under, `msg_1.${SECONDS}.${body}`, 'base64')}`;
  const call = (list, more = {}) => ({
    headers: { 'webhook-id': 'msg_1', 'webhook-timestamp': SECONDS, 'webhook-signature': list, ...more },
  });

  test.each([' ', ', '])('takes any entry of a list joined by %j', async (joiner) => {
    expect(await outcome('supabase', call([entry('old'), entry(key), 'v9,a'].join(joiner)), `v1,${secret}`)).toBe(
      'valid',
    );
  });

  test('takes a secret without its prefix or padding, or as plain text', async () => {
    expect(await outcome('svix', call(entry(key)), secret.slice(6))).toBe('valid');
    expect(await outcome('svix', call(entry(key)), secret.replace('=', ''))).toBe('valid');
    expect(await outcome('openai', call(entry('abcdefgh')), 'abcdefgh')).toBe('valid');
  });

  test('a captured call cannot come back under another id', async () => {
    expect(await outcome('svix', call(entry(key), { 'webhook-id': 'msg_2' }), secret)).toMatch(/does not match/);
    expect(await outcome('svix', call(entry(key), { 'svix-id': 'msg_2' }), secret)).toMatch(/missing/);
  });

  test('a public key is never used as an HMAC key', async () => {
    const publicKey = senderNamed('standard-webhooks, v1a').keys().secret;
    const list = [publicKey, Buffer.from(publicKey.slice(5), 'base64')].map(entry).join(' ');
    expect(await outcome('standard-webhooks', call(list), publicKey)).toMatch(/malformed/);
  });

  test('GitLab may send both tokens, and either can be the secret', async () => {
    const both = call(new Webhook(secret).sign('msg_1', new Date(NOW), body), { 'x-gitlab-token': SECRET });
    expect([await outcome('gitlab', both, secret), await outcome('gitlab', both)]).toEqual(['valid', 'valid']);
    expect(await outcome('gitlab', { headers: { 'x-gitlab-token': secret } }, secret)).toBe('valid');
  });
});

describe('Twilio', () => {
  const signed = (url, fields, algorithm) => ({
    'content-type': 'application/x-www-form-urlencoded',
    'x-twilio-signature': twilio.getExpectedTwilioSignature(SECRET, url, fields, algorithm),
  });

  test('signs repeated fields as the SDK does', async () => {
    const headers = signed(ADDRESS, { a: ['2', '1', '2'], B: ' é ' });
    expect(await outcome('twilio', { headers, body: 'a=2&B=%20%C3%A9+&a=1&a=2' })).toBe('valid');
  });

  test.each([
    ['https://example.com/in', 'https://example.com:443/in', 'valid'],
    ['https://example.com:8443/in', 'https://example.com/in', 'valid'],
    ['https://example.com/in?a=b+c', 'https://example.com/in?a=b%20c', 'valid'],
    ['https://example.com/in', 'https://example.com/other', 'X-Twilio-Signature does not match'],
  ])('called at %s, signed for %s: %s', async (url, signedUrl, expected) => {
    expect(await outcome('twilio', { url, headers: signed(signedUrl, { a: '1' }), body: 'a=1' })).toBe(expected);
  });

  test('uses SHA-256 where the settings header says so', async () => {
    const headers = signed(ADDRESS, { a: '1' }, 'HMAC_SHA256');
    headers['x-twilio-webhooks-signature-settings'] = 'key=k1,algorithm=HMAC_SHA256';
    expect(await outcome('twilio', { headers, body: 'a=1' })).toBe('valid');
  });

  test('a signature of the URL alone vouches for no body', async () => {
    const headers = { ...signed(ADDRESS, {}), 'content-type': 'application/json' };
    expect(await outcome('twilio', { headers })).toMatch(/bodySHA256 parameter missing/);
  });
});

test.each(['a:b%20c', 'a%3Ab%20c'])('HubSpot may have signed the query as %s', async (spelling) => {
  const signature = mac(SECRET, `POST${ADDRESS}?q=${spelling}${body}${NOW}`, 'base64');
  const headers = { 'x-hubspot-signature-v3': signature, 'x-hubspot-request-timestamp': String(NOW) };
  expect(await outcome('hubspot', { url: `${ADDRESS}?q=a%3Ab%20c`, headers })).toBe('valid');
});

test('Zoom may count in milliseconds', async () => {
  const headers = { 'x-zm-signature': `v0=${mac(SECRET, `v0:${NOW}:${body}`)}`, 'x-zm-request-timestamp': String(NOW) };
  expect(await outcome('zoom', { headers })).toBe('valid');
  expect(await outcome('zoom', { headers }, SECRET, {}, NOW + 3 * 3_600_000)).toMatch(/3 hours old/);
});

test("Shopify's Events deliveries verify", async () => {
  expect(await outcome('shopify', { headers: { 'shopify-hmac-sha256': mac(SECRET, body, 'base64') } })).toBe('valid');
});

test('Linear needs its time in the signed body', async () => {
  const headers = { 'linear-signature': mac(SECRET, body), 'linear-timestamp': String(NOW) };
  expect(await outcome('linear', { headers })).toBe('webhookTimestamp missing from the body');
});

test('Cal.com with no secret of its own is named as such', async () => {
  expect(await outcome('calcom', { headers: { 'x-cal-signature-256': 'no-secret-provided' } })).toMatch(
    /has no secret/,
  );
});

test("WooCommerce's secret is decoded as WordPress does", async () => {
  const headers = { 'x-wc-webhook-signature': mac(`a&b<'`, body, 'base64') };
  expect(await outcome('woocommerce', { headers }, 'a&amp;b&lt;&#039;')).toBe('valid');
});

test("Mailgun's forms and parent signatures verify", async () => {
  const fields = { timestamp: SECONDS, token: 'abc', signature: mac(SECRET, `${SECONDS}abc`) };
  expect(await outcome('mailgun', form(fields))).toBe('valid');
  const subaccount = { ...fields, signature: mac('other', 'x'), 'parent-signature': fields.signature };
  expect(await outcome('mailgun', json({ signature: subaccount }))).toBe('valid');
});

test.each([
  [[SECRET, SECRET], /^valid/],
  [[SECRET, 'other'], /does not match/],
  [[SECRET, undefined], /missing/],
  [[], /missing/],
])('Microsoft Graph with the states %j', async (states, expected) => {
  expect(await outcome('microsoft-graph', json({ value: states.map((clientState) => ({ clientState })) }))).toMatch(
    expected,
  );
});

test("SendGrid's key may be pasted as PEM", async () => {
  const keys = senderNamed('sendgrid').keys();
  const pem = `-----BEGIN PUBLIC KEY-----\n${keys.secret.replace(/.{64}/, '$&\r\n')}\n-----END PUBLIC KEY-----`;
  expect(await outcome('sendgrid', await signedBy(senderNamed('sendgrid'), keys, ADDRESS, NOW), pem)).toBe('valid');
});

test.each([
  [{ query: 'key' }, { url: `${ADDRESS}?key=a%2Bb` }, 'valid'],
  [{ query: 'key' }, { url: `${ADDRESS}?key=a+b` }, 'valid'],
  [{ query: 'key' }, { url: `${ADDRESS}?key=a` }, 'key does not match'],
  [{ query: 'key' }, { headers: { 'x-webhook-secret': 'a+b' } }, 'key parameter missing'],
  [{ header: 'Authorization' }, { headers: { authorization: 'Bearer a+b' } }, 'valid'],
  [{ header: 'constructor' }, {}, 'constructor header missing'],
])('a static secret with %j and %j: %s', async (options, call, expected) => {
  expect(await outcome('static-secret', call, 'a+b', options)).toBe(expected);
});

test('a custom HMAC can sign a header, under a key in hex', async () => {
  const headers = { 'x-id': '7', 'x-signature': mac(Buffer.from('00ff', 'hex'), `7:${body}`).toUpperCase() };
  const options = { signedString: '{header:X-Id}:{{ body }}', secretEncoding: 'hex' };
  expect(await outcome('hmac', { headers }, '00ff', options)).toBe('valid');
  expect(await outcome('hmac', { headers: { ...headers, 'x-id': '8' } }, '00ff', options)).toMatch(/does not match/);
});

test.each([
  ['hmac', { signedString: '{url}' }, 'signedString'],
  ['hmac', { signedString: '{body}{nonce}' }, 'signedString'],
  ['hmac', { signedString: '{timestamp}.{body}' }, 'timestampHeader'],
  ['hmac', { timestampHeader: 'X-Time' }, 'signedString'],
  ['hmac', { header: 'X Signature' }, 'header'],
  ['hmac', { algorithm: 'md5' }, 'algorithm'],
  ['static-secret', { header: 'X-Key', query: 'key' }, 'query'],
  ['stripe', { toleranceSeconds: 0 }, 'toleranceSeconds'],
])('%s refuses the options %j', (provider, options, field) => {
  expect(
    providers[provider].options
      .schema(z)
      .strict()
      .safeParse(options)
      .error.issues.map(({ path }) => path),
  ).toEqual([[field]]);
});

test.each([
  ['stripe', 'sk_test_example', /API key/],
  ['slack', 'xoxb-example', /a token/],
  ['telegram', '1234:example', /secret_token/],
  ['svix', 'whsec_not base64!', /base64/],
  ['standard-webhooks', 'whsk_AAAA', /private key/],
  ['standard-webhooks', 'whpk_AAAA', /base64/],
  ['discord', 'abcd', /64 hex digits/],
  ['sendgrid', 'SG.example', /verification key/],
  ['basic-auth', 'password', /user:password/],
])('%s says what is wrong with the secret %s', (provider, secret, problem) => {
  expect(providers[provider].secretProblem(secret, {})).toMatch(problem);
});
