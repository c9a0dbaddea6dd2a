import { Agent, request } from 'node:http';
import Stripe from 'stripe';
import { describe, expect, test } from 'vitest';
import { startPostern, usePostern } from '../support/index.ts';
import { githubHeaders, HOUR, MINUTE, pass, relay, SECOND, times } from '../support/scenario.ts';

const postern = usePostern();

const stripeCall = (secret, id, ageMs = 0) => {
  const payload = JSON.stringify({ id, object: 'event', type: 'charge.succeeded' });
  const timestamp = Math.floor((postern.now() - ageMs) / SECOND);
  return [payload, { 'stripe-signature': Stripe.webhooks.generateTestHeaderString({ payload, secret, timestamp }) }];
};
const stripeRelay = (verification) =>
  relay(postern, { webhook: { verification: { provider: 'stripe', ...verification } } });

describe('a failing call', () => {
  test('is kept with a reason that helps, is not delivered, and claims no id', async () => {
    const { send, events, receiver, deliver } = await stripeRelay({ secret: ' whsec_right\n' });
    const [payload] = stripeCall('whsec_right', 'evt_1');
    for (const call of [
      [payload],
      stripeCall('whsec_right', 'evt_1', 14 * MINUTE),
      stripeCall('whsec_wrong', 'evt_1'),
    ]) {
      expect((await send(...call)).body.error.code).toBe('invalid_signature');
    }
    const kept = await events('status=signature_invalid');
    expect(kept.map(({ reason }) => reason)).toEqual([
      expect.stringContaining('does not match'),
      expect.stringContaining('timestamp 14 minutes old'),
      expect.stringContaining('header missing'),
    ]);
    expect((await postern.api('POST', `/events/${kept[0].id}/replay`)).status).toBe(409);
    expect(receiver.requests).toEqual([]);
    expect(await deliver(...stripeCall('whsec_right', 'evt_1'))).toMatchObject({
      status: 'delivered',
      verifiedBy: 'stripe',
    });
  });

  test('is verified again as of its arrival once the secret is there, and released once', async () => {
    const { send, webhook, receiver, events } = await stripeRelay({});
    for (const call of [
      stripeCall('whsec_a', 'evt_1'),
      stripeCall('whsec_a', 'evt_1'),
      stripeCall('whsec_forged', 'evt_2'),
    ]) {
      expect((await send(...call)).status).toBe(401);
    }
    await pass(postern, 5 * HOUR);
    await postern.patch(`/webhooks/${webhook.id}`, { verification: { secret: 'whsec_a' } });
    const results = async (body) =>
      (await postern.post(`/webhooks/${webhook.id}/verify-again`, body)).data.map(({ result }) => result);
    expect(await results({ release: false })).toEqual(['passes', 'deduplicated', 'invalid']);
    expect(await results()).toEqual(['released', 'deduplicated', 'invalid']);
    expect(await results()).toEqual(['invalid']);

    await postern.idle();
    const [{ text, headers }, ...more] = receiver.requests;
    expect(
      Stripe.webhooks.constructEvent(text, headers['stripe-signature'], 'whsec_a', 300, undefined, postern.now()).id,
    ).toBe('evt_1');
    expect(more).toEqual([]);
    expect((await events()).map(({ status }) => status)).toEqual(['signature_invalid', 'delivered']);
    expect((await send(...stripeCall('whsec_a', 'evt_1'))).body.status).toBe('deduplicated');
  });

  test.each([
    ['header', { header: 'X-Shared' }, '', { 'x-shared': 'MARKER-secret' }],
    ['query parameter', { query: 'k' }, '?a=1&k=MARKER-secret', {}],
  ])(
    'holds a credential in its %s only encrypted, and can still be released',
    async (_name, options, query, headers) => {
      const { webhook, receiver, calls } = await relay(postern, {
        webhook: { verification: { provider: 'static-secret', ...options } },
      });
      await fetch(webhook.url + query, { method: 'POST', headers, body: '{}' });
      const seen = [
        await postern.get(`/calls/${(await calls())[0].id}`),
        await postern.ledgerSql('SELECT * FROM arrivals'),
      ];
      await postern.patch(`/webhooks/${webhook.id}`, { verification: { secret: 'MARKER-secret' } });
      await postern.post(`/webhooks/${webhook.id}/verify-again`);
      expect(JSON.stringify([seen, await receiver.waitFor(1)])).not.toContain('MARKER');
    },
  );
});

describe('secrets', () => {
  test('a second one is live during a change-over, and each event is signed afresh with its own', async () => {
    const { deliver, send, webhook, receiver } = await stripeRelay({ secret: 'whsec_old', secondSecret: 'whsec_new' });
    for (const [index, secret] of ['whsec_old', 'whsec_new'].entries()) {
      await deliver(...stripeCall(secret, secret));
      const { text, headers } = receiver.requests[index];
      expect(
        Stripe.webhooks.constructEvent(text, headers['stripe-signature'], secret, 300, undefined, postern.now()).id,
      ).toBe(secret);
    }
    const { verification } = await postern.patch(`/webhooks/${webhook.id}`, {
      verification: { secret: 'whsec_new', secondSecret: null },
    });
    expect(verification).toMatchObject({ hasSecret: true, hasSecondSecret: false });
    expect((await send(...stripeCall('whsec_old', 'evt_3'))).status).toBe(401);
  });

  test('a named one is shared, changes everywhere at once, and cannot be deleted while in use', async () => {
    const { id } = await postern.post('/signing-secrets', { name: 'stripe live', secret: 'whsec_one' });
    const relays = await times(2, () => stripeRelay({ secretId: id }));
    const statuses = (secret) =>
      Promise.all(relays.map(async ({ send }) => (await send(...stripeCall(secret, secret))).status));
    expect(await statuses('whsec_one')).toEqual([200, 200]);
    const changed = await postern.patch(`/signing-secrets/${id}`, { secret: 'whsec_two' });
    expect([await statuses('whsec_one'), await statuses('whsec_two'), changed.webhookIds.length]).toEqual([
      [401, 401],
      [200, 200],
      2,
    ]);
    expect((await postern.api('DELETE', `/signing-secrets/${id}`)).status).toBe(409);
    expect(
      JSON.stringify([changed, await postern.get('/signing-secrets'), await postern.get('/webhooks')]),
    ).not.toContain('whsec_');
  });

  test("Notion's token is shown to the owner until it is in use, and never adopted", async () => {
    const { send, webhook, calls } = await relay(postern, { webhook: { verification: { provider: 'notion' } } });
    expect((await send({ verification_token: 'secret_MARKER' })).status).toBe(200);
    const [{ id }] = await calls();
    const reader = await postern.post('/api-keys', { name: 'reader', scopes: ['events:read'] });
    expect((await postern.get(`/calls/${id}`)).offeredSecret).toBe('secret_MARKER');
    expect((await postern.api('GET', `/calls/${id}`, undefined, reader)).body.offeredSecret).toBeNull();
    expect((await postern.api('GET', `/calls/${id}/body`)).status).toBe(404);
    expect((await postern.get(`/webhooks/${webhook.id}`)).verification.hasSecret).toBe(false);
    await postern.patch(`/webhooks/${webhook.id}`, { verification: { secret: 'secret_MARKER' } });
    expect((await postern.get(`/calls/${id}`)).offeredSecret).toBeNull();
  });
});

describe('calls with no signature', () => {
  const github = { verification: { provider: 'github', secret: 's3cret' }, rateLimitPerMinute: 5 };
  const kept = async (server) =>
    (
      await server.ledgerSql("SELECT count(*) AS calls, total(size) AS bytes FROM arrivals WHERE budget = 'unsigned'")
    )[0];

  test(
    "10,000 neither use up the real sender's limit nor grow storage past the budget",
    { timeout: 180_000 },
    async () => {
      const server = await startPostern();
      const { webhook, send } = await relay(server, { webhook: github });
      const agent = new Agent({ keepAlive: true, maxSockets: 16 });
      const forge = () =>
        new Promise((resolve, reject) => {
          const options = { method: 'POST', agent };
          request(webhook.url, options, (reply) => resolve(reply.resume().statusCode))
            .on('error', reject)
            .end('{}');
        });
      for (let round = 0; round < 5; round++) {
        const signed = await githubHeaders('s3cret', '{}');
        const [forged, real] = await Promise.all([times(2000, forge), send('{}', signed)]);
        expect([new Set(forged), real.status]).toEqual([new Set([401]), 200]);
        await server.advance(10 * SECOND);
      }
      agent.destroy();
      await pass(server, 5 * SECOND, SECOND);
      expect((await kept(server)).calls).toBe(1000);
      expect(await server.d1('LOG', 'SELECT count(*) AS events FROM event_index')).toEqual([{ events: 1005 }]);
      expect(await server.calls('LEDGER')).toBeLessThan(5000);
    },
  );

  test('large ones stay within the budget in bytes, in R2 too', async () => {
    const server = await startPostern();
    const { send } = await relay(server, { webhook: github });
    for (let sent = 0; sent < 8; sent++) await send(Buffer.alloc(10 * 1024 * 1024));
    await pass(server, 40 * SECOND, 20 * SECOND);
    expect([await kept(server), (await server.objects()).length]).toEqual([{ calls: 6, bytes: 60 * 1024 * 1024 }, 6]);
  });
});
