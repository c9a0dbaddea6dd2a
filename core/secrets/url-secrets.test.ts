import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import { shownUrl } from './url-secrets.ts';

test.each([
  ['https://hooks.zapier.com/hooks/catch/1234567/2madeup/', 'https://hooks.zapier.com/********'],
  ['https://hook.eu2.make.com/madeup', 'https://hook.eu2.make.com/********'],
  ['https://maker.ifttt.com/trigger/paid/json/with/key/madeup', 'https://maker.ifttt.com/********'],
  ['https://api.telegram.org/bot123:madeup/sendMessage', 'https://api.telegram.org/********'],
  ['https://eomadeup.m.pipedream.net', 'https://********.m.pipedream.net'],
  ['https://enmadeup.x.pipedream.net/paid?a=1', 'https://********.x.pipedream.net/paid?a=1'],
  ['https://example.com/webhook/0b9c7a52-1111-4222-8333-abcdefabcdef', 'https://example.com/webhook/********'],
  ['https://example.com/s/k3Jx9QmZ2vB7nR4t/{{payload.id}}?a=1', 'https://example.com/s/********/{{payload.id}}?a=1'],
  ['https://example.com?t=k3Jx9QmZ2vB7nR4t&page=2', 'https://example.com?t=********&page=2'],
])('%s is shown as %s, which masking again leaves alone', (url, shown) => {
  expect([shownUrl(url, false), shownUrl(shown, false)]).toEqual([shown, shown]);
});

test.each([
  'https://k3jx9qmz2vb7nr4tk3jx9.example.com/',
  'https://example.com/api/v2/webhooks/stripe-payment-events?api-version=2024-10-01-preview',
  'https://example.com/handleOrderCreatedEventV2/receive_shopify_orders_2030',
  'https://example.com/orders/7615917337495251231/oauth2callback',
  'https://example.com/{{payload.a1b2c3d4e5f6g7h8i9}}?k3Jx9QmZ2vB7nR4t=1',
])('%s is shown whole', (url) => expect(shownUrl(url, false)).toBe(url));

test.each(['hex', 'base64url'] as const)('random tokens of 32 characters in %s are masked', (encoding) => {
  const tokenOf = (seed: number) => createHash('sha256').update(`${seed}`).digest(encoding).slice(0, 32);
  const tokens = Array.from({ length: 5000 }, (_, seed) => tokenOf(seed));
  expect(tokens.filter((token) => shownUrl(`https://example.com/in/${token}`, false).includes(token))).toEqual([]);
});
