import { execFile } from 'node:child_process';
import { createHmac } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { gzipSync } from 'node:zlib';
import type { Page } from '@playwright/test';
import { button } from './cards.ts';
import { expect, expectAccessible, send, test } from './support.ts';

const NO_RETRIES = { retry: { maxRetries: 0 }, circuit: { enabled: false } };

const order = (number: number) => JSON.stringify({ type: 'order.paid', order: `no-${number}` });
const rows = (page: Page) => page.locator('tbody tr');

test('a failing target is found from the overview, fixed and redelivered', async ({ page, postern, receiver }) => {
  receiver.answer({ status: 500, body: 'the orders table is locked' });
  const destination = {
    name: 'Warehouse',
    url: receiver.url,
    ...NO_RETRIES,
    healthThresholds: { degradedAfter: 1, downAfter: 2 },
    recovery: { redeliver: false },
  };
  const webhook = await postern.createWebhook({ destinations: [destination] });
  for (const number of [1, 2, 3]) await send(webhook.url, order(number));
  const failed = await receiver.waitFor(3);

  await page.goto('/');
  await expect(page.getByRole('link', { name: '3 dead letters for Warehouse' })).toBeVisible();
  await expect(page.getByRole('link', { name: 'Alerts go nowhere' })).toBeVisible();
  await expect(page.getByRole('region', { name: 'Delivery attempts' })).toContainText('Failed3');
  await expectAccessible(page);
  await page.getByRole('link', { name: 'Warehouse is down' }).click();
  await expect(rows(page)).toHaveCount(3);
  await expectAccessible(page);
  await rows(page).first().click();
  await expect(page.locator('pre', { hasText: 'the orders table is locked' })).toBeVisible();
  await expectAccessible(page);

  receiver.answer(200);
  await button(page, 'Redeliver').click();
  await expect(page.getByRole('heading', { name: 'Delivered to Warehouse', exact: true })).toBeVisible();
  await expect(page.locator('summary')).toContainText([/Attempt 1\s*500/, /Attempt 2\s*200/]);

  await page.getByRole('link', { name: 'Dead letters' }).click();
  await expect(page.getByRole('region', { name: 'Out of retries' }).getByRole('listitem')).toContainText(/^2.*500/);
  await expectAccessible(page);
  await button(page, 'Redeliver all').click();
  await expect(button(page, 'Redeliver 2 deliveries')).toBeEnabled();
  await button(page, 'Close').click();
  await button(page, 'Redeliver').click();
  await button(page, 'Redeliver 2 deliveries').click();
  await expect(page.getByText('Done: 2 of 2 deliveries queued again')).toBeVisible();
  await expect(page.getByText('No dead letters')).toBeVisible();
  const ids = (requests: typeof failed) => new Set(requests.map(({ headers }) => headers['webhook-id']));
  expect(ids((await receiver.waitFor(6)).slice(3))).toEqual(ids(failed));
});

test('the list is live, searches bodies, keeps its filters in the URL and acts in bulk', async ({
  page,
  postern,
  receiver,
}) => {
  const webhook = await postern.createWebhook();
  await page.goto('/events');
  await expect(page.getByText('No events yet')).toBeVisible();
  for (let number = 0; number < 52; number++) await send(webhook.url, order(number));
  await send(webhook.url, '{"p_id":7615917337495251231}');
  await expect(rows(page).first()).toContainText('evt_');
  await postern.post(`/webhooks/${webhook.id}/destinations`, { url: receiver.url });

  await page.getByLabel('Search events').fill('7615917337495251231');
  await expect(page.getByText('1 match in 53 events.')).toBeVisible();
  await page.reload();
  await expect(page.getByLabel('Search events')).toHaveValue('7615917337495251231');
  await expect(rows(page)).toHaveCount(1);
  for (const key of ['j', 'x']) await page.keyboard.press(key);
  await expectAccessible(page);
  await button(page, 'Replay').click();
  await button(page, 'Replay 1 event').click();
  expect((await receiver.waitFor(1))[0].text).toBe('{"p_id":7615917337495251231}');
  await rows(page).click();
  await expect(page.getByRole('region', { name: 'Body' })).toContainText('p_id: 7615917337495251231');

  await page.goto('/events?type=order.*');
  await page.getByLabel('Select all shown').check();
  await expect(page.getByText('50 selected')).toBeVisible();
  await button(page, 'Select all matching').click();
  await button(page, 'Replay').click();
  await button(page, 'Replay 52 events').click();
  await expect(page.getByText('Done: 52 of 52 events replayed')).toBeVisible();
  expect(await receiver.waitFor(53)).toHaveLength(53);
  await page.getByRole('link', { name: 'Bulk jobs' }).click();
  await expect(rows(page)).toContainText(['52 of 52', '1 of 1']);
});

test('an event is cancelled, replayed to what missed it, and erased', async ({ page, postern, receiver }) => {
  receiver.answer(({ url }) => (url === '/mail' ? 503 : 200));
  const destinations = ['shop', 'mail'].map((name) => ({
    name,
    url: `${receiver.url}/${name}`,
    retry: { delaySeconds: 900 },
  }));
  const webhook = await postern.createWebhook({ destinations });
  const id = await send(webhook.url, order(1));
  await page.goto(`/events/${id}`);
  await expect(page.getByText(/Attempt 2 follows in \d+ min/)).toBeVisible();
  await button(page, 'Cancel delivery').click();
  await expect(page.getByRole('heading', { name: 'Cancelled for mail' })).toBeVisible();

  receiver.answer(200);
  await postern.post(`/webhooks/${webhook.id}/flow`, {
    nodes: [{ id: 'shape', name: 'Shape', type: 'transform', settings: { template: '{}' } }],
    edges: [{ from: 'webhook', to: 'shape' }],
  });
  await page.keyboard.press('r');
  await page.getByLabel('Run the flow again').check();
  await expect(page.getByRole('checkbox', { name: /^mail/ })).toBeChecked();
  await expect(page.getByRole('checkbox', { name: /^shop/ })).not.toBeChecked();
  await page.getByRole('dialog').getByRole('button', { name: 'Replay' }).click();
  await expect(page.getByRole('heading', { name: 'Delivered to mail' })).toBeVisible();
  await expect(page.getByRole('heading', { name: 'The flow ran' })).toBeVisible();
  expect(receiver.requests.slice(2).map(({ url }) => url)).toEqual(['/mail']);

  await button(page, 'More actions').click();
  await page.getByRole('menuitem', { name: 'Erase' }).click();
  await button(page, 'Erase').click();
  await expect(page.getByText('No events yet')).toBeVisible();
  expect((await postern.api('GET', `/events/${id}`)).status).toBe(404);
});

test('a body is shown, downloaded and copied as curl, byte for byte', async ({ page, postern }) => {
  const webhook = await postern.createWebhook();
  const note = `it's "$(echo no)" \\ \`echo no\``;
  const cases: { bytes: Buffer<ArrayBuffer>; shown: string; headers?: Record<string, string> }[] = [
    { bytes: Buffer.from(`@${note}\n`), shown: note, headers: { 'content-type': 'text/plain' } },
    { bytes: Buffer.from('\uFEFF{"city":"Zürich"}\r\n'), shown: 'city: "Zürich"' },
    { bytes: gzipSync('{"packed":true}'), shown: 'packed: true', headers: { 'content-encoding': 'gzip' } },
    { bytes: Buffer.from([0, 255, 65]), shown: '00000000 00 ff 41 ..A' },
  ];
  for (const { bytes, shown, headers } of cases) {
    const id = await send(`${webhook.url}?a[0]=1`, bytes, { 'x-note': note, ...headers });
    await page.goto(`/events/${id}`);
    await expect(page.getByRole('region', { name: 'Body' })).toContainText(shown);
    const [download] = await Promise.all([
      page.waitForEvent('download'),
      page.getByRole('link', { name: 'Download' }).click(),
    ]);
    expect(readFileSync(await download.path())).toEqual(bytes);

    await button(page, 'Copy as curl').click();
    await expect(page.getByText('Copied, without masked credentials.')).toBeVisible();
    await promisify(execFile)('sh', ['-c', await page.evaluate<string>('navigator.clipboard.readText()')]);
    const [call, original] = (await postern.get(`/webhooks/${webhook.id}/calls`)).data;
    expect(original.eventId).toBe(id);
    expect(await postern.get(`/calls/${call.id}`)).toMatchObject({
      query: 'a[0]=1',
      headers: { 'x-note': note, ...headers },
    });
    expect(await (await page.request.get(`/api/v1/calls/${call.id}/body`)).body()).toEqual(bytes);
  }
});

test('kept bad signatures are verified again, and a dropped repeat is run anyway', async ({
  page,
  postern,
  receiver,
}) => {
  const webhook = await postern.createWebhook({
    verification: { provider: 'github', secret: 'mistyped' },
    destinations: [{ url: receiver.url }],
  });
  const signature = `sha256=${createHmac('sha256', 'right').update(order(1)).digest('hex')}`;
  const post = () => send(webhook.url, order(1), { 'x-hub-signature-256': signature, 'x-github-delivery': 'one' });
  await post();
  await post();
  await page.goto('/');
  await page.getByRole('link', { name: '2 calls failed the signature check' }).click();
  await button(page, 'Verify again').click();
  await expect(page.getByText('2 calls still fail')).toBeVisible();
  await expect(button(page, 'Release 0 calls')).toBeDisabled();
  await button(page, 'Cancel').click();
  await expectAccessible(page);

  await postern.patch(`/webhooks/${webhook.id}`, { verification: { secret: 'right' } });
  await button(page, 'Verify again').click();
  await expect(page.getByText('1 call repeats another event, and will be dropped.')).toBeVisible();
  await button(page, 'Release 1 call').click();
  await receiver.waitFor(1);
  await expect(page.getByText('No such calls')).toBeVisible();
  await button(page, 'Released').click();
  await expect(rows(page).filter({ hasText: 'Released' })).toHaveCount(1);

  await button(page, 'Repeat').click();
  await rows(page).filter({ hasText: 'Repeat' }).click();
  await expect(page.getByRole('region', { name: 'Body' })).toContainText('no-1');
  await expectAccessible(page);
  await button(page, 'Run anyway').click();
  await expect(page.getByRole('heading', { name: 'Released' })).toBeVisible();
  expect((await receiver.waitFor(2)).map(({ text }) => text)).toEqual([order(1), order(1)]);

  await page.goto(`/webhooks/${webhook.id}/metrics`);
  await expect(page.getByRole('region', { name: 'Calls' })).toContainText('Refused2(2 released since)');
});

test('markup in a payload, a header, a name or a reply stays text', async ({ page, postern, receiver }) => {
  const markup = '<img src=x id=injected onerror=alert(1)><script>alert(2)</script>';
  receiver.answer({ status: 500, headers: { 'content-type': 'text/html' }, body: markup });
  const { workspaceId } = postern;
  const webhook = await postern.createWebhook({
    name: markup,
    destinations: [{ name: markup, url: receiver.url, ...NO_RETRIES }],
  });
  const body = JSON.stringify({ type: markup, [markup]: markup });
  const id = await send(`${webhook.url}?note=${encodeURIComponent(markup)}`, body, { 'x-note': markup });
  await postern.patch(`/workspaces/${workspaceId}`, { name: markup });
  await postern.post('/signing-secrets', { workspaceId, name: markup, secret: 'a secret' });
  await postern.post('/api-keys', { name: markup, scopes: ['events:read'] });
  await expect.poll(async () => (await postern.get(`/events/${id}`)).status).toBe('failed');

  const main = page.getByRole('main');
  const screens = {
    '/': main.getByRole('listitem'),
    '/events': rows(page),
    '/dead-letters': main.getByRole('listitem'),
    [`/destinations/${webhook.destinations[0].id}/deliveries`]: rows(page),
    [`/webhooks/${webhook.id}/calls?call=${(await postern.get(`/events/${id}`)).callId}`]: page.getByRole('region', {
      name: 'Body',
    }),
    ...Object.fromEntries(
      ['signing-secrets', 'api-keys', 'workspaces', 'audit-log'].map((slug) => [`/settings/${slug}`, rows(page)]),
    ),
    [`/events/${id}`]: page.locator('details pre'),
  };
  for (const [path, place] of Object.entries(screens)) {
    await page.goto(path);
    await expect(place.filter({ hasText: markup }).first(), path).toBeVisible();
    await expect(page.locator('#injected'), path).toHaveCount(0);
  }
  await button(page, 'Text').click();
  for (const name of ['Body', 'Query', 'Headers', 'Details'])
    await expect(page.getByRole('region', { name })).toContainText(markup);
});
