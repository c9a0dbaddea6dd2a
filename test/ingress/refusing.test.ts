import { describe, expect, test } from 'vitest';
import { storageLimits } from '../../core/limits.ts';
import { commandsOn } from '../cli/command.ts';
import { startReceiver, usePostern } from '../support/index.ts';
import { DAY, githubHeaders, HOUR, relay, send } from '../support/scenario.ts';

const postern = usePostern();
const run = commandsOn(postern);

const read = ({ id }) => postern.get(`/webhooks/${id}`);
const refusing = async (webhook) => (await read(webhook)).refusing;
const testOf = ({ id }) => postern.post(`/webhooks/${id}/test`);
const newKey = (more = {}) => postern.post('/api-keys', { name: 'sender', scopes: ['ingress:write'], ...more });
const from = (address: string) => ({ 'x-test-ip': address });

describe('a webhook reports that it refuses calls', () => {
  test('when its allowed keys are revoked, expired or without the scope', async () => {
    const revoked = await newKey();
    const expiring = await newKey({ expiresAt: new Date(postern.now() + HOUR).toISOString() });
    const weak = await newKey({ scopes: ['events:read'] });
    const allowedApiKeyIds = [revoked.id, expiring.id, weak.id];
    const { webhook } = await relay(postern, { webhook: { requireApiKey: true, allowedApiKeyIds } });
    expect(webhook.refusing).toBeNull();

    await postern.api('DELETE', `/api-keys/${revoked.id}`);
    expect(await read(webhook)).toMatchObject({ refusing: null, validApiKeyIds: [expiring.id] });
    await postern.advance(HOUR);
    expect(await read(webhook)).toMatchObject({ refusing: { cause: 'no_valid_key' }, validApiKeyIds: [] });
    expect((await run(`webhooks show ${webhook.id}`)).out).toMatch(
      /State\s+refusing\s+Reason\s+An API key is required/,
    );
    expect((await run('webhooks list')).out).toMatch(new RegExp(`${webhook.id}.*refusing`));
  });

  test('when no call has ever passed, also without a destination, until the settings change', async () => {
    const webhook = await postern.post('/webhooks', { name: 'orders', ipAllowlist: ['203.0.113.7'] });
    await send(webhook.url, null, from('198.51.100.1'), 'GET');
    expect(await refusing(webhook)).toBeNull();

    await send(webhook.url, {}, from('198.51.100.1'));
    await testOf(webhook);
    expect(await refusing(webhook)).toEqual({
      cause: 'calls_refused',
      reason: "The latest calls were refused: 198.51.100.1 is not on this webhook's IP allowlist.",
    });
    expect((await postern.patch(`/webhooks/${webhook.id}`, { ipAllowlist: ['198.51.100.1'] })).refusing).toBeNull();
  });

  test('after three refusals in a row, until a call passes or three days go by', async () => {
    const { webhook } = await relay(postern, { webhook: { verification: { provider: 'github', secret: 'right' } } });
    const causeAfter = async (secret: string) => {
      await send(webhook.url, '{}', await githubHeaders(secret, '{}'));
      return (await refusing(webhook))?.cause;
    };
    const causes = [];
    for (const secret of 'right wrong wrong wrong right wrong wrong wrong'.split(' '))
      causes.push(await causeAfter(secret));
    const third = [undefined, undefined, undefined, 'calls_refused'];
    expect(causes).toEqual([...third, ...third]);
    await postern.advance(3 * DAY + HOUR);
    expect(await refusing(webhook)).toBeNull();
  });

  test('when its secret is missing or its storage is full, but not when it is closed on purpose', async () => {
    const verification = { provider: 'github' };
    const create = (settings) => postern.post('/webhooks', { name: 'orders', ...settings });
    expect((await create({ verification })).refusing.cause).toBe('no_secret');
    expect((await create({ verification, publicUrl: false })).refusing).toBeNull();
    expect((await create({ requireApiKey: true, enabled: false })).refusing).toBeNull();

    const webhook = await create({});
    await postern.setLedgerSize(storageLimits.ledgerFullBytes);
    const [answer, full] = [await send(webhook.url), await refusing(webhook)];
    await postern.setLedgerSize(null);
    expect([answer.status, full.cause]).toEqual([503, 'storage_full']);
  });
});

describe('a test warns', () => {
  test('of each check that it skipped', async () => {
    const warningsUnder = async (webhook) => (await testOf((await relay(postern, { webhook })).webhook)).warnings;
    const keyed = { requireApiKey: true, allowedApiKeyIds: [(await newKey()).id] };
    expect(await warningsUnder({})).toEqual([]);
    expect(await warningsUnder({ publicUrl: false })).toEqual([expect.stringContaining('public URL is off')]);
    expect(await warningsUnder({ requireApiKey: true })).toEqual([expect.stringContaining('no valid key is allowed')]);
    expect(await warningsUnder({ ...keyed, ipAllowlist: ['203.0.113.0/24'] })).toEqual([
      expect.stringContaining('skipped the API key check'),
      expect.stringContaining('unless it comes from 203.0.113.0/24.'),
    ]);
  });

  test('when only a fallback answered', async () => {
    const fallback = await startReceiver();
    const { webhook, destination, receiver } = await relay(postern, {
      answer: 500,
      destination: { name: 'Shop', fallbackUrls: [fallback.url] },
    });
    const warning = 'Only a fallback URL of Shop took the test. The main URL failed: it answered 500.';
    expect((await testOf(webhook)).warnings).toEqual([warning]);
    const { out, err } = await run(`destinations test ${destination.id}`);
    expect(out).toContain('from a fallback URL');
    expect(err).toContain(warning);

    receiver.answer(200);
    expect((await testOf(webhook)).warnings).toEqual([]);
  });
});
