import { writeFileSync } from 'node:fs';
import type { Page } from '@playwright/test';
import { query, startPostgres } from '../rows/postgres.ts';
import { card, field, openCard } from './cards.ts';
import { expect, expectAccessible, OWNER, startInstallation, test } from './support.ts';

const TABLES = `
  CREATE TABLE contacts (id bigint PRIMARY KEY, name text, city text, balance numeric(30, 2), joined date, tags jsonb);
  INSERT INTO contacts VALUES
    (1, 'First contact', 'Utrecht', 10, '2030-01-31', '["trial"]'),
    (2, '<img src=x onerror=alert(1)>', 'Delft', 12345678901234567890.10, '2030-02-01', NULL),
    (9007199254740993, 'Third contact', NULL, NULL, NULL, '{"plan": "team"}');
  CREATE TABLE orders AS SELECT n AS id, 'order ' || n AS title FROM generate_series(1, 120) n;
  ALTER TABLE orders ADD PRIMARY KEY (id);
  CREATE TABLE notes AS SELECT 'a note' AS note`;

let database: Awaited<ReturnType<typeof startPostgres>>;
test.beforeAll(async () => {
  database = await startPostgres();
  await query(database.url, TABLES);
});
test.afterAll(() => database.stop());

const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true });
const gridRows = (page: Page) => page.getByRole('table', { name: 'Rows' }).locator('tbody tr');
const tick = (page: Page, id: number) => page.getByLabel(`Select row ${id}`, { exact: true });
const idsIn = ({ text }) => JSON.parse(text).rows.map(({ id }) => id);

/** Requests wait until the function that this returns is called with their answer. */
function holdAnswers(receiver) {
  let release;
  const held = new Promise((resolve) => (release = resolve));
  receiver.answer(() => held);
  return release;
}

async function viewOf(postern, table: string, url: string) {
  const { workspaceId } = postern;
  const source = await postern.post('/data-sources', { name: 'Shop', workspaceId, connectionString: database.url });
  const view = await postern.post('/views', { name: table, dataSourceId: source.id, table });
  await postern.post(`/views/${view.id}/destinations`, { url, name: 'Mailer' });
  return `/views/${view.id}`;
}

test('connect, filter "city is not Utrecht", select all and send', async ({ page, receiver }) => {
  await page.goto('/');
  await page.getByRole('link', { name: 'Row sends' }).click();
  await button(page, 'Connect a database').click();
  await page.getByLabel('Name').fill('CRM');
  await page.getByLabel('Connection string').fill(database.url);
  await button(page, 'Connect').click();
  await page.getByLabel('Table').selectOption('contacts');
  await page.getByLabel('tags').uncheck();
  await expectAccessible(page);
  await button(page, 'Create view').click();
  await expect(gridRows(page)).toHaveCount(3);

  await button(page, 'Destinations and log').click();
  await button(page, 'Add destination').click();
  await page.getByLabel('URL').fill(receiver.url);
  await page.getByLabel('Name').fill('Mailer');
  await page.keyboard.press('Enter');
  await button(page, 'Done').click();
  await button(page, 'Close').click();

  await button(page, 'Filter').click();
  await page.getByLabel('Column 1').selectOption('city');
  await page.getByLabel('Operator 1').selectOption('is not');
  await page.getByLabel('Value 1').fill('Utrecht');
  await button(page, 'Apply').click();
  await expect(gridRows(page)).toHaveText([
    /<img src=x.*Delft12345678901234567890\.102030-02-01/,
    /^9007199254740993Third/,
  ]);
  await button(page, 'Select all 2 that match').click();
  await button(page, 'Send to webhook').click();
  await button(page, 'Send 2 rows').click();

  await expect(page.getByText('Sent 2 rows to Mailer')).toBeVisible();
  expect(receiver.requests).toHaveLength(1);
  expect(receiver.requests[0].text).toContain(
    '{"rows":[{"id":2,"name":"<img src=x onerror=alert(1)>","city":"Delft","balance":12345678901234567890.10,"joined":"2030-02-01"},' +
      '{"id":9007199254740993,"name":"Third contact","city":null,"balance":null,"joined":null}],',
  );
  await expectAccessible(page);
});

test('ticks last across pages and sorts, and the grid stays usable while a send fails', async ({
  page,
  postern,
  receiver,
}) => {
  const path = await viewOf(postern, 'orders', receiver.url);
  await postern.post(`${path}/destinations`, { url: receiver.url, name: 'Retired', enabled: false });
  const answer = holdAnswers(receiver);

  await page.goto(path);
  await tick(page, 2).click();
  await tick(page, 4).click({ modifiers: ['Shift'] });
  await button(page, 'Next page').click();
  await tick(page, 60).click();
  await button(page, 'id').click();
  await expect(page.getByText('1–50 of 120')).toBeVisible();
  await button(page, 'id').click();
  await tick(page, 120).click();
  await query(database.url, 'DELETE FROM orders WHERE id = 3');
  await button(page, 'Send to webhook').click();
  await expect(page.getByLabel('Destination').getByRole('option')).toHaveText(['Mailer']);
  await expect(page.getByRole('dialog')).toContainText('1 ticked row was deleted');
  await button(page, 'Send 4 rows').click();

  await expect(page.getByText('Sending 4 rows to Mailer…')).toBeVisible();
  await button(page, 'Next page').click();
  await expect(page.getByText('51–100 of 119')).toBeVisible();
  answer({ status: 422, body: 'no such list' });
  await expect(page.getByRole('alert')).toContainText(
    /Could not send 4 rows.*422.*1 ticked row was deleted.*no such list/,
  );
  expect(idsIn(receiver.requests[0])).toEqual([2, 4, 60, 120]);

  receiver.answer(200);
  await button(page, 'Details').click();
  await button(page, 'Resend').click();
  await page.getByRole('dialog', { name: 'Resend 4 rows to Mailer?' }).getByRole('button', { name: 'Resend' }).click();
  await expect(page.getByRole('dialog', { name: 'Row send' })).toContainText(/Sent 4 rows.*Attempt 1422.*Attempt 2200/);
  expect(receiver.requests[1].text).toBe(receiver.requests[0].text);
  await expectAccessible(page);
});

test('a table without a key says why it has no ticks, and the panel tests a destination', async ({
  page,
  postern,
  receiver,
}) => {
  await page.goto(await viewOf(postern, 'notes', receiver.url));
  await expect(page.getByText('notes has no primary key')).toBeVisible();
  await expect(page.getByLabel('Select row 1')).toBeDisabled();

  await button(page, 'Destinations and log').click();
  await button(page, 'Test').click();
  await expect(page.getByRole('dialog', { name: 'Row send' })).toContainText('Sent a test to Mailer');
  expect(JSON.parse(receiver.requests[0].text).rows).toEqual([{ note: 'example' }]);
  await button(page, 'Close').click();
  await expect(page.getByRole('table', { name: 'Delivery log' })).toContainText(/MailerTestDelivered200/);
  await expectAccessible(page);
});

test("an admin changes a view's saved filter, and a broken address never passes for no filter", async ({
  page,
  postern,
  receiver,
}) => {
  const path = await viewOf(postern, 'contacts', receiver.url);
  await page.goto(`${path}?filter=[{"column":"city"`);
  await button(page, 'Show all rows').click();
  await expect(gridRows(page)).toHaveCount(3);
  await button(page, 'More actions').click();
  await page.getByRole('menuitem', { name: 'Edit view' }).click();
  await button(page, 'Add condition').click();
  await page.getByLabel('Column 1').selectOption('city');
  await page.getByLabel('Operator 1').selectOption('is one of');
  await page.getByLabel('Value 1').fill('Utrecht, "Washington, D.C."');
  await button(page, 'Save').click();
  await expect(gridRows(page)).toHaveText([/First contact/]);
  await expect(page.getByText('city is one of Utrecht, "Washington, D.C."')).toBeVisible();
});

test('a failed send goes by its names in the history, which leads back to its view', async ({
  page,
  postern,
  receiver,
}) => {
  receiver.answer(422);
  const path = await viewOf(postern, 'contacts', receiver.url);
  await postern.post(`${path}/destinations`, { url: receiver.url, name: 'Archive' });
  const { webhookId, destinations } = await postern.get(path);
  await postern.post(`${path}/sends`, { destinationId: destinations[0].id, all: true });

  await page.goto('/dead-letters');
  await expect(page.getByText('contacts → Mailer')).toBeVisible();
  await button(page, 'Redeliver all').click();
  await expect(page.getByText('1 delivery left out: row sends hold')).toBeVisible();
  await expect(page.getByText('Nothing matches')).toHaveCount(0);
  await page.getByRole('checkbox', { name: /^Row sends/ }).check();
  await expect(button(page, 'Redeliver 1 delivery')).toBeEnabled();
  await button(page, 'Close').click();
  await page.getByRole('listitem').getByRole('button', { name: 'Redeliver' }).click();
  await expect(page.getByText('This includes 1 row send')).toBeVisible();

  await page.goto('/events');
  await page.getByRole('row', { name: 'contacts' }).click();
  await button(page, 'Replay').click();
  await expect(page.getByRole('dialog').getByRole('checkbox')).toHaveAccessibleName(/^Mailer/);
  for (const address of [`/webhooks/${webhookId}`, `/destinations/${destinations[0].id}/deliveries`]) {
    await page.goto(address);
    await expect(page).toHaveURL(`${path}?panel=open`);
    await expect(page.getByRole('table', { name: 'Delivery log' })).toContainText(/Mailer3Failed422/);
  }
});

test('a D1 database is connected once it is granted', async ({ page }, info) => {
  await page.goto('/views');
  await button(page, 'Connect a database').click();
  await button(page, 'Cloudflare D1').click();
  await expect(page.getByText('No D1 database is granted to this workspace')).toBeVisible();
  await expect(button(page, 'Connect')).toBeDisabled();

  const dump = info.outputPath('shop.sql');
  writeFileSync(dump, "CREATE TABLE items (sku TEXT PRIMARY KEY); INSERT INTO items VALUES ('MUG-1');");
  const own = await startInstallation({
    args: ['--d1', `SHOP=${dump}`],
    env: { POSTERN_D1_SOURCES: 'SHOP:ws_default' },
  });
  try {
    await page.goto((await own.post('/owner-links')).url);
    await page.getByLabel('Your name').fill(OWNER.name);
    await page.getByLabel('Email').fill(OWNER.email);
    await page.getByLabel('Password').fill(OWNER.password);
    await page.keyboard.press('Enter');
    await expect(page.getByRole('navigation', { name: 'Main' })).toBeVisible();
    await page.goto(`${own.url}/views`);
    await button(page, 'Connect a database').click();
    await button(page, 'Cloudflare D1').click();
    await page.getByLabel('Name').fill('Shop');
    await expect(page.getByLabel('Database', { exact: true })).toHaveValue('SHOP');
    await expectAccessible(page);
    await button(page, 'Connect').click();
    await page.getByLabel('Table').selectOption('items');
    await button(page, 'Create view').click();
    await expect(gridRows(page)).toHaveText(['MUG-1']);
  } finally {
    await page.close();
    await own.end();
  }
});

async function newTable(name: string, rows: number) {
  await query(
    database.url,
    `CREATE TABLE ${name} AS SELECT n AS id FROM generate_series(1, ${rows}) n; ALTER TABLE ${name} ADD PRIMARY KEY (id)`,
  );
  return name;
}

async function sendSelected(page: Page, action: string) {
  await button(page, 'Send to webhook').click();
  await button(page, action).click();
}

test('a failure stays in sight, replaces an older "Sent", and shows though its send was dismissed', async ({
  page,
  postern,
  receiver,
}) => {
  await page.setViewportSize({ width: 1000, height: 420 });
  await page.goto(await viewOf(postern, await newTable('parcels', 60), receiver.url));
  await tick(page, 1).click();
  await sendSelected(page, 'Send 1 row');
  await expect(page.getByText('Sent 1 row to Mailer')).toBeVisible();

  const answer = holdAnswers(receiver);
  await tick(page, 2).click();
  await sendSelected(page, 'Send 1 row');
  await expect(page.getByText('Sending 1 row to Mailer…')).toBeVisible();
  await button(page, 'Dismiss').click();
  await button(page, 'Next page').scrollIntoViewIfNeeded();
  await expect(page.getByRole('heading', { level: 1 })).not.toBeInViewport();
  answer(422);
  await expect(page.getByRole('alert')).toContainText('Could not send 1 row to Mailer');
  await expect(page.getByRole('alert')).toBeInViewport({ ratio: 1 });
  await expect(page.getByText('Sent 1 row to Mailer')).toHaveCount(0);
  await button(page, 'Details').click();
  await expect(page.getByRole('dialog', { name: 'Row send' })).toContainText('422');
});

test('a send that fails while reading keeps the ticks, and they can be sent again', async ({
  page,
  postern,
  receiver,
  expectedErrors,
}) => {
  expectedErrors.push(/status of 4\d\d.*\/rows/);
  await page.goto(await viewOf(postern, await newTable('invoices', 5), receiver.url));
  await tick(page, 2).click();
  await tick(page, 4).click();
  await button(page, 'Send to webhook').click();
  await expect(button(page, 'Send 2 rows')).toBeEnabled();
  await query(database.url, 'ALTER TABLE invoices RENAME TO invoices_away');
  await button(page, 'Send 2 rows').click();
  await expect(page.getByRole('alert')).toContainText(/not send rows to Mailer/);
  await expect(page.getByText('2 rows selected')).toBeVisible();

  await query(database.url, 'ALTER TABLE invoices_away RENAME TO invoices');
  await sendSelected(page, 'Send 2 rows');
  await expect(page.getByText('Sent 2 rows to Mailer')).toBeVisible();
  await expect(page.getByText('No rows selected')).toBeVisible();
  expect(receiver.requests.map(idsIn)).toEqual([[2, 4]]);
});

test('a send that failed while reading is resent from the log after a reload', async ({ page, postern, receiver }) => {
  const path = await viewOf(postern, await newTable('refunds', 5), receiver.url);
  const destinationId = (await postern.get(path)).destinations[0].id;
  await query(database.url, 'ALTER TABLE refunds RENAME TO refunds_away');
  const { id } = await postern.post(`${path}/sends`, { destinationId, keys: [2, 4] });
  await expect.poll(async () => (await postern.get(`/row-sends/${id}`)).resendable).toBe(true);
  await query(database.url, 'ALTER TABLE refunds_away RENAME TO refunds');

  await page.goto(`${path}?panel=open`);
  await page.getByRole('row', { name: 'Failed' }).click();
  await button(page, 'Resend').click();
  const question = page.getByRole('dialog', { name: 'Resend rows to Mailer?' });
  await expect(question).toContainText('is read again');
  await question.getByRole('button', { name: 'Resend' }).click();
  await expect(page.getByRole('dialog', { name: 'Row send' })).toContainText('Sent 2 rows to Mailer');
  expect(receiver.requests.map(idsIn)).toEqual([[2, 4]]);
});

test('the button counts the rows that the table has now', async ({ page, postern, receiver }) => {
  await page.goto(await viewOf(postern, await newTable('members', 3), receiver.url));
  await button(page, 'Select all 3 that match').click();
  await tick(page, 1).click();
  await query(database.url, 'DELETE FROM members WHERE id = 1; INSERT INTO members VALUES (4), (5)');
  await button(page, 'Send to webhook').click();
  await expect(page.getByRole('dialog')).toContainText('The table has changed since it was read');
  await button(page, 'Send 4 rows').click();
  expect((await receiver.waitFor(1)).map(idsIn)).toEqual([[2, 3, 4, 5]]);
});

test('a cancel during an attempt shows at once, and no retry follows', async ({ page, postern, receiver }) => {
  const answer = holdAnswers(receiver);
  await page.goto(await viewOf(postern, await newTable('coupons', 1), receiver.url));
  await tick(page, 1).click();
  await sendSelected(page, 'Send 1 row');
  await receiver.waitFor(1);
  await button(page, 'Details').click();
  await button(page, 'Cancel send').click();

  const details = page.getByRole('dialog', { name: 'Row send' });
  await expect(details).toContainText(/Cancelling the send of 1 row to Mailer.*may still arrive/);
  await expect(button(page, 'Cancel send')).toHaveCount(0);
  answer(503);
  await expect(details).toContainText('Cancelled sending 1 row to Mailer');
  expect(receiver.requests).toHaveLength(1);
});

test("closing a destination's settings saves the field that has the focus", async ({ page, postern, receiver }) => {
  const path = await viewOf(postern, 'contacts', receiver.url);
  await page.goto(`${path}?panel=open`);
  await button(page, 'Actions for Mailer').click();
  await page.getByRole('menuitem', { name: 'Settings' }).click();
  await field(await openCard(page, 'Retries'), 'Retries').fill('7');
  await page.keyboard.press('Escape');
  await expect(card(page, 'Retries')).toHaveCount(0);
  expect((await postern.get(path)).destinations[0].retry.maxRetries).toBe(7);
});
