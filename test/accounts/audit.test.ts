import { expect, test } from 'vitest';
import { auditEntrySchema } from '../../core/api/audit.ts';
import { accountLimits } from '../../core/limits.ts';
import { usePostern } from '../support/index.ts';
import { DAY, HOUR } from '../support/scenario.ts';
import { browser, newEmail, newKey, newOrganization, PASSWORD, tokenOf } from './people.ts';

const postern = usePostern();

const entriesOf = async (client, query = '') => (await client.get(`/audit-log?${query}`)).data.toReversed();
const actionsOf = async (client, query = '') => (await entriesOf(client, query)).map(({ action }) => action);

test('says who changed what, and leaves out reads and refusals', async () => {
  const { adminKey, workspaceId, join } = await newOrganization(postern);
  const admin = await join('admin');
  const { id } = await admin.post('/webhooks', { name: 'orders' });
  const key = await newKey(postern, admin, ['webhooks:read', 'webhooks:write']);
  await key.patch(`/webhooks/${id}`, { name: 'orders', priority: 1, dedup: { windowSeconds: 60, key: null } });
  await key.get(`/webhooks/${id}`);
  expect(await key.status('PATCH', `/webhooks/${id}`, { name: '' })).toBe(422);
  await admin.delete(`/webhooks/${id}`);
  await adminKey.patch(`/members/${admin.id}`, { role: 'viewer' });
  await adminKey.delete(`/members/${admin.id}`);

  const user = { kind: 'user', id: admin.userId, name: admin.email };
  const webhook = { target: { id, name: 'orders' }, workspaceId };
  const entries = await entriesOf(adminKey);
  expect(entries).toMatchObject([
    { action: 'organization.create', actor: { kind: 'admin' } },
    { action: 'invitation.create', target: { name: admin.email }, detail: 'as admin' },
    { action: 'invitation.accept', actor: user },
    { action: 'webhook.create', actor: user, ...webhook, outcome: 'done' },
    { action: 'api-key.create', target: { id: key.id }, detail: 'with webhooks:read, webhooks:write' },
    { action: 'webhook.update', actor: { kind: 'key', id: key.id }, fields: ['priority', 'dedup.windowSeconds'] },
    { action: 'webhook.delete', ...webhook },
    { action: 'member.update', fields: ['role'], detail: 'from admin to viewer' },
    { action: 'member.remove', target: { name: admin.email }, detail: 'keys revoked: 1' },
  ]);
  for (const entry of entries) expect(auditEntrySchema.parse(entry)).toEqual(entry);

  expect(await actionsOf(adminKey, `actorId=${key.id}`)).toEqual(['webhook.update']);
  expect(await actionsOf(adminKey, 'action=member')).toEqual(['member.update', 'member.remove']);
  expect(await actionsOf(adminKey, 'action=web')).toEqual([]);
  for (const query of [`targetId=${id}`, `workspaceId=${workspaceId}`]) {
    expect(await actionsOf(adminKey, query)).toEqual(['webhook.create', 'webhook.update', 'webhook.delete']);
  }
  const later = new Date(postern.now() + HOUR).toISOString();
  expect([await entriesOf(adminKey, `from=${later}`), await entriesOf(adminKey, `to=${later}`)]).toEqual([[], entries]);
});

test('neither it, nor the other tables of accounts, nor the logs hold a secret', async () => {
  const owner = await (await newOrganization(postern)).join('owner');
  const destinations = [{ url: 'https://example.com/made-up-1?token=made-up-2', headers: { 'x-token': 'made-up-3' } }];
  const verification = { provider: 'github', secret: 'made-up-4' };
  const webhook = await owner.post('/webhooks', { name: 'orders', verification, destinations });
  const [destination] = webhook.destinations;
  await owner.patch(`/webhooks/${webhook.id}`, { verification: { secret: 'made-up-5' } });
  await owner.patch(`/destinations/${destination.id}`, { headers: { 'x-token': 'made-up-6' } });
  const named = await owner.post('/signing-secrets', { name: 'shared', secret: 'made-up-7' });
  await owner.patch(`/signing-secrets/${named.id}`, { secret: 'made-up-8' });
  await owner.post('/me/password', { currentPassword: PASSWORD, newPassword: 'made-up-9 password' });
  await browser(postern).call('POST', '/sign-in', { email: 'made-up-10@typed-in-the-wrong-field', password: PASSWORD });
  const secrets = [
    'made-up',
    PASSWORD,
    webhook.token,
    destination.signingSecret,
    (await owner.post(`/webhooks/${webhook.id}/rotate`)).token,
    (await owner.post(`/destinations/${destination.id}/rotate-secret`)).signingSecret,
    (await newKey(postern, owner, ['events:read'])).key,
    tokenOf(await owner.post('/invitations', { email: newEmail() })),
    tokenOf(await postern.post('/reset-links', { email: owner.email })),
    ...owner.cookies.values(),
    postern.adminKey,
  ];

  const changed = (await entriesOf(owner)).flatMap(({ fields }) => fields);
  expect(changed).toEqual(['verification.secret', 'headers.x-token', 'secret']);
  const tables = ['audit_entries', 'users', 'sessions', 'links', 'password_tries', 'api_keys'];
  const rows = await Promise.all(tables.map((table) => postern.d1('DB', `SELECT * FROM ${table}`)));
  const stored = JSON.stringify([rows, postern.logs]);
  expect(secrets.filter((secret) => stored.includes(secret))).toEqual([]);
});

test('a change that ends in a 503 is recorded as one that may have happened', async () => {
  const { adminKey } = await newOrganization(postern);
  const { id } = await adminKey.post('/webhooks', { name: 'orders' });
  await postern.fault('LEDGER', 'fail', { method: 'configure' });
  const { status, body } = await adminKey.call('PATCH', `/webhooks/${id}`, { enabled: false });
  await postern.heal();
  expect(status).toBe(503);
  expect(await entriesOf(adminKey, 'action=webhook.update')).toMatchObject([
    { outcome: 'unknown', fields: ['enabled'], requestId: body.error.requestId },
  ]);
});

test('entries are kept for a year', async () => {
  const { adminKey } = await newOrganization(postern);
  const after = async (ms: number) => {
    await postern.advance(ms);
    await postern.cron();
    return actionsOf(adminKey);
  };
  expect(await after(accountLimits.auditLogDays * DAY - HOUR)).toEqual(['organization.create']);
  expect(await after(2 * HOUR)).toEqual([]);
});
