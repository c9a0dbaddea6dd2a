import { button } from './cards.ts';
import { expect, expectAccessible, test } from './support.ts';

test('a key with the preset "Read and replay" cannot reach database rows', async ({ page, postern }) => {
  await page.goto('/settings/api-keys');
  await button(page, 'New key').click();
  await page.getByRole('textbox', { name: 'Name' }).fill('support');
  await page.getByText('Read and replay').click();
  await button(page, 'Create key').click();
  await expect(button(page, 'Done')).toBeVisible();
  const { scopes } = (await postern.get('/api-keys')).data.find(({ name }) => name === 'support');
  expect(scopes).toEqual(expect.arrayContaining(['events:read', 'events:write']));
  expect(scopes.filter((scope) => scope.startsWith('rows:'))).toEqual([]);
});

test('deleting a workspace lists what goes with it', async ({ page, postern }) => {
  const { id: workspaceId } = await postern.post('/workspaces', { name: 'Retired' });
  await postern.post('/credentials', { name: 'chat', workspaceId, settings: { type: 'chat', url: postern.url } });
  await postern.post('/api-keys', { name: 'shop', scopes: ['ingress:write'], workspaceIds: [workspaceId] });
  await page.goto('/settings/workspaces');
  await button(page, 'Actions for Retired').click();
  await page.getByRole('menuitem', { name: 'Delete' }).click();
  await expect(page.getByRole('dialog').getByRole('listitem')).toHaveText([
    'Credentials that are deleted: chat',
    'API keys that are revoked: shop',
  ]);
  await expectAccessible(page);
  await button(page, 'Delete').click();
  await expect(button(page, 'Actions for Retired')).toBeHidden();
  expect((await postern.api('GET', `/workspaces/${workspaceId}`)).status).toBe(404);
});
