import type { Page } from '@playwright/test';
import { closedPortUrl } from '../support/receiver.ts';
import { button, field } from './cards.ts';
import { createAccount, expect, expectAccessible, send, test } from './support.ts';

async function openSettings(page: Page, name: string) {
  await page.getByRole('navigation', { name: 'Settings' }).getByRole('link', { name }).click();
  await expect(page.getByRole('heading', { level: 1, name })).toBeVisible();
}

async function takeShownOnce(page: Page) {
  const text = await page.getByRole('dialog').locator('code.select-all').innerText();
  await button(page, 'Done').click();
  return text;
}

test('someone is invited, joins as a viewer, gets a reset link and is removed', async ({
  page,
  postern,
  receiver,
  browser,
  expectedErrors,
}) => {
  expectedErrors.push(/401/);
  const webhook = await postern.createWebhook({ destinations: [{ url: receiver.url }] });
  await send(webhook.url, '{"type":"order.paid"}');
  await page.goto('/settings/members');
  await button(page, 'Invite').click();
  await page.getByLabel('Email').fill('viewer@example.com');
  await page.getByLabel('Role').selectOption('viewer');
  await page.getByLabel('Every workspace').uncheck();
  await button(page, 'Create link').click();
  const invitation = await takeShownOnce(page);
  await expect(page.getByRole('table', { name: 'Invitations' })).toContainText('viewer@example.com');
  await expectAccessible(page);

  const theirs = await browser.newContext({ storageState: { cookies: [], origins: [] } });
  const viewer = await theirs.newPage();
  await viewer.goto(invitation);
  await expect(button(viewer, 'Accept invitation')).toBeVisible();
  await expectAccessible(viewer);
  await createAccount(viewer, { name: 'Helpdesk' });
  await viewer.getByRole('link', { name: 'Events', exact: true }).click();
  await expect(viewer.getByRole('link', { name: 'order.paid' })).toBeVisible();
  await expect(viewer.getByRole('checkbox')).toHaveCount(0);
  await viewer.getByRole('link', { name: 'order.paid' }).click();
  await expect(viewer.getByRole('heading', { name: /^Delivered to/ })).toBeVisible();
  await expect(viewer.getByRole('button', { name: /Replay|Redeliver|More actions/ })).toHaveCount(0);
  await viewer.getByRole('link', { name: 'Settings' }).click();
  await openSettings(viewer, 'Retention');
  await expect(viewer.getByLabel('Events and calls')).toBeDisabled();
  await expect(viewer.getByRole('link', { name: /API keys|Audit log/ })).toHaveCount(0);

  await page.reload();
  await button(page, 'Actions for Helpdesk').click();
  await page.getByRole('menuitem', { name: 'Make a reset link' }).click();
  await button(page, 'Create link').click();
  await viewer.goto(await takeShownOnce(page));
  await viewer.getByLabel('New password').fill('the second password');
  await button(viewer, 'Set password').click();
  await viewer.getByRole('link', { name: 'Settings' }).click();
  await openSettings(viewer, 'Account');
  await viewer.getByLabel('Current password').fill('the second password');
  await viewer.getByLabel('New password').fill('the third password');
  await button(viewer, 'Change password').click();
  await expect(viewer.getByText('Your password is changed.')).toBeVisible();
  await button(viewer, 'Sign out everywhere').click();
  await button(viewer, 'Sign out').click();
  await viewer.getByLabel('Email').fill('viewer@example.com');
  await viewer.getByLabel('Password').fill('the third password');
  await expectAccessible(viewer);
  await button(viewer, 'Sign in').click();
  await expect(viewer.getByRole('heading', { name: 'Overview' })).toBeVisible();

  await button(page, 'Actions for Helpdesk').click();
  await page.getByRole('menuitem', { name: 'Remove' }).click();
  await button(page, 'Remove').click();
  await expect(viewer.getByRole('heading', { name: 'Sign in to Postern' })).toBeVisible();
  await theirs.close();
});

test('alerts, secrets, retention and keys are set, and the audit log tells of it', async ({
  page,
  postern,
  receiver,
}) => {
  const workspace = () => postern.get(`/workspaces/${postern.workspaceId}`);
  await page.goto('/settings');
  await page.getByLabel('URL', { exact: true }).fill(receiver.url);
  await expectAccessible(page);
  await button(page, 'Set up alerts').click();
  await expect(page.getByText('Alerts go to Alerts')).toBeVisible();
  expect(await postern.get(`/webhooks/${(await workspace()).alertWebhookId}`)).toMatchObject({
    publicUrl: false,
    destinations: [{ format: 'slack' }],
  });

  const broken = await postern.createWebhook({
    destinations: [{ url: await closedPortUrl(), retry: { maxRetries: 0 } }],
  });
  await send(broken.url);
  expect((await receiver.waitFor(1))[0].text).toMatch(/A delivery to .* failed/);

  await openSettings(page, 'Signing secrets');
  await button(page, 'New secret').click();
  await page.getByLabel('Name', { exact: true }).fill('Payments');
  await page.getByLabel('Secret', { exact: true }).fill('whsec_example');
  await button(page, 'Save').click();
  await expect(page.getByRole('row', { name: 'Payments' })).toContainText('No webhook');
  await expectAccessible(page);

  await openSettings(page, 'Retention');
  await page.getByLabel('Events and calls').fill('7');
  await button(page, 'Save').click();
  await button(page, 'Shorten it').click();
  await expect.poll(async () => (await workspace()).retention.eventDays).toBe(7);
  await expectAccessible(page);

  await openSettings(page, 'API keys');
  await button(page, 'New key').click();
  await page.getByLabel('Name', { exact: true }).fill('Reports');
  await expectAccessible(page);
  await button(page, 'Create key').click();
  const key = await takeShownOnce(page);
  const readEvents = async () => (await postern.api('GET', '/events', undefined, { key })).status;
  expect(await readEvents()).toBe(200);
  await page.getByRole('row', { name: 'Reports' }).getByRole('button', { name: 'Revoke' }).click();
  await page.getByRole('dialog').getByRole('button', { name: 'Revoke' }).click();
  await expect(page.getByRole('row', { name: 'Reports' })).toContainText('Revoked');
  expect(await readEvents()).toBe(401);
  await expectAccessible(page);

  await openSettings(page, 'Audit log');
  await expect(page.locator('tbody tr').first()).toContainText(/api-key\.revoke.*Reports.*owner@example\.com/);
  await expectAccessible(page);

  await openSettings(page, 'API reference');
  await page.getByLabel('Find a route').fill('post replay new');
  await expect(page).toHaveURL(/find=/);
  await page.getByRole('button', { name: '/events/{id}/replay' }).click();
  await expect(page.getByText('destinationIds', { exact: true })).toBeVisible();
  await expectAccessible(page);

  for (const name of ['General', 'Workspaces', 'Account']) {
    await openSettings(page, name);
    await expectAccessible(page);
  }
});

test('alerts to an endpoint show their signing secret, and those to a flow alone go somewhere', async ({
  page,
  postern,
  receiver,
}) => {
  await page.goto('/settings/alerts');
  await field(page.getByRole('main'), 'Format').selectOption('raw');
  await field(page.getByRole('main'), 'URL').fill(receiver.url);
  await button(page, 'Set up alerts').click();
  await expect(page.getByText('Alerts go to Alerts')).toBeVisible();
  await expect(page.getByText(/^whsec_/)).toBeVisible();

  const { id } = await postern.createWebhook({ name: 'Pager' });
  await postern.patch(`/workspaces/${postern.workspaceId}`, { alertWebhookId: id });
  await page.reload();
  await expect(page.getByText('Alerts go nowhere')).toBeVisible();
  await postern.post(`/webhooks/${id}/flow`, {
    nodes: [{ id: 'page', name: 'Page', type: 'http', settings: { url: receiver.url } }],
    edges: [{ from: 'webhook', to: 'page' }],
  });
  await page.goto('/');
  await expect(page.getByText('Nothing needs attention')).toBeVisible();
});

test('a member leaves the organization, and its last owner cannot', async ({ page, postern, expectedErrors }) => {
  expectedErrors.push(/40[19]/);
  async function leave() {
    await page.goto('/settings/organization');
    await button(page, 'Leave the organization').click();
    await button(page, 'Leave').click();
  }
  await leave();
  await expect(page.getByText('This is the last owner.')).toBeVisible();

  await page.context().clearCookies();
  await page.goto((await postern.post('/invitations', { email: 'leaver@example.com', role: 'member' })).url);
  await createAccount(page, { name: 'Helpdesk' });
  await leave();
  await expect(page.getByRole('heading', { name: 'Sign in to Postern' })).toBeVisible();
  expect(JSON.stringify(await postern.get('/members'))).not.toContain('leaver@example.com');
});
