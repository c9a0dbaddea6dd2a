// What common senders' payloads become without any setting for them.
import { createRequire } from 'node:module';
import Stripe from 'stripe';
import { describe, expect, test } from 'vitest';
import { usePostern } from '../support/index.ts';
import { relay } from '../support/scenario.ts';

const postern = usePostern();

const stripeEvent = (object: object) => ({
  id: `evt_${crypto.randomUUID()}`,
  object: 'event',
  api_version: '2026-01-28',
  created: 1_772_366_400,
  livemode: true,
  pending_webhooks: 1,
  request: { id: 'req_1', idempotency_key: 'key' },
  type: 'charge.succeeded',
  data: { object },
});

describe('a default chat message', () => {
  async function embedOf(body: object, headers = {}) {
    const { deliver, receiver } = await relay(postern, { destination: { format: 'discord' } });
    await deliver(body, headers);
    const { title, description, fields } = JSON.parse(receiver.requests[0].text).embeds[0];
    return { title, description, fields: Object.fromEntries(fields.map(({ name, value }) => [name, value])) };
  }

  test('names a Shopify order, and lists its products', async () => {
    const order = { name: '#1001', total_price: '24.00', currency: 'USD', line_items: [{ title: 'Mug', quantity: 2 }] };
    expect(await embedOf(order, { 'x-shopify-topic': 'orders/paid' })).toEqual({
      title: String.raw`Order \#1001`,
      description: '2 × Mug',
      fields: { Total: '24.00 USD' },
    });
  });

  test('shows a GitHub comment', async () => {
    const events = createRequire(import.meta.url)('@octokit/webhooks-examples');
    const [payload] = events.find(({ name }) => name === 'issue_comment').examples;
    const embed = await embedOf({ ...payload, comment: { body: 'Fixed' } }, { 'x-github-event': 'issue_comment' });
    expect(embed).toMatchObject({ title: expect.stringContaining(payload.issue.title), description: 'Fixed' });
  });

  test('shows a Stripe charge and not its envelope', async () => {
    const { fields } = await embedOf(stripeEvent({ id: 'ch_1', amount: 4200, currency: 'usd', status: 'succeeded' }));
    expect(fields).toEqual({ Amount: '42.00 USD', Status: 'succeeded', ID: 'ch_1' });
  });
});

describe('a transform', () => {
  async function transformed(template: string, body: unknown, headers = {}, webhook = {}) {
    const { deliver, receiver } = await relay(postern, { webhook, destination: { transform: template } });
    await deliver(body, headers);
    return receiver.requests[0].text;
  }
  const amounts = '{{["isk", "mga", "ugx", "usd", "jpy"] | map(500 | from_minor(item))}}';
  const [AT_STRIPE, IN_ISO] = ['[5.00,500,5.00,5.00,500]', '[500,5.00,500,5.00,500]'];

  test("counts minor units as the event's sender does", async () => {
    expect(await transformed(amounts, stripeEvent({}))).toBe(AT_STRIPE);
    expect(await transformed(amounts, { order: 1 })).toBe(IN_ISO);

    const verification = { provider: 'stripe', secret: 'whsec_made_up' };
    const signature = Stripe.webhooks.generateTestHeaderString({ payload: '{}', secret: verification.secret });
    expect(await transformed(amounts, {}, { 'stripe-signature': signature }, { verification })).toBe(AT_STRIPE);
    const { webhook, receiver } = await relay(postern, {
      webhook: { verification },
      destination: { transform: amounts },
    });
    await postern.post(`/webhooks/${webhook.id}/test`, { payload: {} });
    expect(receiver.requests[0].text).toBe(AT_STRIPE);
  });

  test('counts them as the template says, and both ways alike', async () => {
    const template = '{{[500 | from_minor("isk") | to_minor("isk"), 5 | to_minor("isk", "iso")]}}';
    expect(await transformed(template, stripeEvent({}))).toBe('[500,5]');
    expect(await transformed('{{5 | to_minor("isk", "stripe")}}', {})).toBe('500');
  });

  test('takes the first and last dates of Go and .NET', async () => {
    const body = { dates: ['0001-01-01T00:00:00Z', '9999-12-31T23:59:59.9999999Z'] };
    expect(await transformed('{{payload.dates | map(item | date("yyyy-MM-dd"))}}', body)).toBe(
      '["0001-01-01","9999-12-31"]',
    );
  });
});
