import { expect, test } from 'vitest';
import { commandsOn } from '../cli/command.ts';
import { usePostern } from '../support/index.ts';
import { join, newKey } from './people.ts';

const postern = usePostern();
const run = (words: string) => commandsOn(postern)(words);

const namesIn = ({ effects }) => Object.fromEntries(effects.map(({ kind, names }) => [kind, names]));

test('what goes with a workspace is listed first, and nothing that stays', async () => {
  const { id } = await postern.post('/workspaces', { name: 'staging' });
  const path = `/workspaces/${id}/deletion`;
  await postern.post('/signing-secrets', { name: 'stripe', secret: 'made-up', workspaceId: id });
  await postern.post('/signing-secrets', { name: 'elsewhere', secret: 'made-up' });
  await postern.post('/credentials', { name: 'chat', workspaceId: id, settings: { type: 'chat', url: postern.url } });
  const key = await newKey(postern, postern, ['workspaces:write'], { name: 'only here', workspaceIds: [id] });
  await newKey(postern, postern, ['events:read'], { name: 'also elsewhere', workspaceIds: [id, 'ws_default'] });
  await postern.post('/invitations', { email: 'invited@example.com', workspaceIds: [id] });
  const member = await join(postern, postern, 'viewer', [id]);

  expect(namesIn(await postern.get(path))).toEqual({
    signingSecret: ['stripe'],
    credential: ['chat'],
    apiKey: ['only here'],
    invitation: ['invited@example.com'],
    member: [member.email],
  });
  expect((await key.get(path)).effects).toMatchObject(Array(5).fill({ count: 1, names: [] }));
  const asked = await run('workspaces delete staging');
  expect([asked.code, asked.err]).toEqual([2, expect.stringContaining('Credentials that are deleted: chat')]);

  await postern.post('/webhooks', { name: 'orders', workspaceId: id });
  expect((await postern.api('GET', path)).status).toBe(409);
});

test('so is what goes with a member', async () => {
  const [admin, viewer] = [await join(postern, postern, 'admin'), await join(postern, postern, 'viewer')];
  await newKey(postern, admin, ['ingress:write'], { name: 'shop' });
  await admin.post('/invitations', { email: 'guest@example.com' });
  await admin.post('/reset-links', { email: viewer.email });

  expect(namesIn(await postern.get(`/members/${admin.id}/deletion`))).toEqual({
    apiKey: ['shop'],
    invitation: ['guest@example.com'],
    resetLink: [viewer.email],
    account: [admin.email],
  });
  expect((await run(`members remove ${admin.email}`)).err).toContain('API keys that are revoked: shop');
  expect((await run(`members remove ${admin.email} --keep-keys`)).err).not.toContain('shop');
});
