// A lost reply or a second click never makes a change twice.
import type { Page } from '@playwright/test';
import { query, startPostgres } from '../rows/postgres.ts';
import { button, field, openCard } from './cards.ts';
import { add } from './flow-page.ts';
import { expect, test } from './support.ts';

let database: Awaited<ReturnType<typeof startPostgres>>;
test.beforeAll(async () => {
  database = await startPostgres();
  await query(database.url, 'CREATE TABLE contacts (id int PRIMARY KEY); INSERT INTO contacts VALUES (1), (2)');
});
test.afterAll(() => database.stop());
test.beforeEach(({ expectedErrors }) => void expectedErrors.push(/ERR_FAILED|412/));

/** Postern gets the requests, and the page gets no reply to the first `count` that write. */
const loseReplies = (page: Page, path: string, count = Infinity) =>
  page.route(`**/api/v1${path}`, async (route) => {
    if (route.request().method() === 'GET' || count-- <= 0) return route.continue();
    await route.fetch();
    await route.abort();
  });

test('a row send whose reply is lost, and that is sent again, arrives once', async ({ page, postern, receiver }) => {
  const { workspaceId } = postern;
  const source = await postern.post('/data-sources', { name: 'Shop', workspaceId, connectionString: database.url });
  const { id } = await postern.post('/views', { name: 'contacts', dataSourceId: source.id, table: 'contacts' });
  await postern.post(`/views/${id}/destinations`, { url: receiver.url, name: 'Mailer' });
  await page.goto(`/views/${id}`);
  await page.getByRole('table', { name: 'Rows' }).locator('tbody').getByRole('checkbox').first().check();
  await button(page, 'Send to webhook').click();

  await loseReplies(page, '/views/*/sends');
  await button(page, 'Send 1 row').click();
  await expect(page.getByRole('dialog')).toContainText('Postern cannot be reached');
  await page.unrouteAll();
  await button(page, 'Send 1 row').click();
  await expect(page.getByText('nothing was done twice')).toBeVisible();
  await expect(page.getByText('Sent 1 row to Mailer')).toBeVisible();
  expect((await postern.get(`/views/${id}/sends`)).data).toHaveLength(1);
  expect(receiver.requests).toHaveLength(1);
});

test("a save whose reply is lost is not taken for someone else's change", async ({ page, postern }) => {
  const { id } = await postern.createWebhook();
  await page.goto(`/webhooks/${id}/configuration`);
  const general = await openCard(page, 'Name and priority');
  const enter = async (priority: string) => {
    await field(general, 'Priority').fill(priority);
    await field(general, 'Priority').blur();
  };

  await loseReplies(page, '/webhooks/*', 1);
  await enter('2');
  await expect(general.getByRole('status')).toHaveText('Saved');

  await loseReplies(page, '/webhooks/*');
  await enter('3');
  await expect(general).toContainText('Postern cannot be reached');
  await page.unrouteAll({ behavior: 'wait' });
  await enter('4');
  await expect(general.getByRole('status')).toHaveText('Saved');
  expect(await postern.get(`/webhooks/${id}`)).toMatchObject({ priority: 4, revision: 4 });
});

test('nor is a saved flow', async ({ page, postern }) => {
  const { id } = await postern.createWebhook();
  await page.goto(`/webhooks/${id}/flow`);
  await add(page, 'Delay').click();
  await loseReplies(page, '/webhooks/*/flow', 3);
  await button(page, 'Save').click();
  await expect(page.getByText('Version 1 is live')).toBeVisible();
  expect((await postern.get(`/webhooks/${id}/flow`)).version).toBe(1);
});

test('two quick clicks make one data source and one alert webhook', async ({ page, postern, receiver }) => {
  const listed = async (path: string) => (await postern.get(`${path}?workspaceId=${postern.workspaceId}`)).data;
  await page.goto('/');
  await page.getByRole('link', { name: 'Row sends' }).click();
  await button(page, 'Connect a database').click();
  await page.getByLabel('Name').fill('CRM');
  await page.getByLabel('Connection string').fill(database.url);
  await button(page, 'Connect').evaluate((element: HTMLElement) => [element.click(), element.click()]);
  await expect(page.getByRole('dialog', { name: 'New view' })).toBeVisible();
  expect(await listed('/data-sources')).toHaveLength(1);

  await page.goto('/settings/alerts');
  await page.getByLabel('URL', { exact: true }).fill(receiver.url);
  await loseReplies(page, '/workspaces/*');
  await button(page, 'Set up alerts').dblclick();
  await expect(page.getByText('Postern cannot be reached')).toBeVisible();
  await page.unrouteAll();
  await button(page, 'Set up alerts').dblclick();
  await expect(page.getByText('Alerts go to Alerts')).toBeVisible();
  expect(await listed('/webhooks')).toHaveLength(1);
});
