import { inLine, post } from '../flows/build.ts';
import { button } from './cards.ts';
import { expect, expectAccessible, send, test } from './support.ts';

test.use({ timezoneId: 'Europe/Amsterdam' });

test('a time can be typed, a half-filled one stops a replay, and the dialog states the window', async ({
  page,
  postern,
  receiver,
}) => {
  const webhook = await postern.createWebhook({ destinations: [{ name: 'shop', url: receiver.url }] });
  await send(webhook.url, '{}');
  await page.goto(
    `/destinations/${webhook.destinations[0].id}/deliveries?status=delivered&from=2020-11-15T09:00:00.000Z`,
  );
  const [from, until] = [page.getByLabel('From', { exact: true }), page.getByLabel('Until')];
  const dialog = page.getByRole('dialog');
  async function askToRedeliver() {
    await button(page, 'All matching…').click();
    await page.getByRole('menuitem', { name: 'Redeliver delivered' }).click();
  }

  await from.pressSequentially('03042021', { delay: 50 });
  await expect(from).toHaveValue('2021-03-04T10:00');
  await expect(page).toHaveURL(/from=2021-03-04T09/);

  await until.pressSequentially('01022099');
  await until.blur();
  await expect(page.getByRole('alert')).toHaveText('Not applied. Enter a full date and time.');
  await askToRedeliver();
  await expect(dialog).toContainText('A time in the filter is incomplete.');
  await expect(dialog.getByRole('button', { name: /^Redeliver/ })).toHaveCount(0);
  await button(dialog, 'Close').click();

  await until.fill('2021-05-06T07:08');
  await askToRedeliver();
  await expect(dialog.getByRole('definition')).toHaveText([
    'Deliveries of orders, with status "delivered"',
    'orders/shop',
    'From 2021-03-04 10:00:00 UTC+01:00 until 2021-05-06 07:08:00 UTC+02:00',
  ]);
  await expect(button(dialog, 'Redeliver 0 deliveries')).toBeDisabled();
  await button(dialog, 'Close').click();

  await until.clear();
  await until.blur();
  await askToRedeliver();
  await expectAccessible(page);
  await button(dialog, 'Redeliver 1 delivery').click();
  await receiver.waitFor(2);
});

test('a replay to a disabled destination says that nothing was sent', async ({ page, postern, receiver }) => {
  const webhook = await postern.createWebhook({ destinations: [{ name: 'shop', url: receiver.url, enabled: false }] });
  const id = await send(webhook.url, '{}');
  await page.goto('/events');
  await page.getByLabel('Select all shown').check();
  await button(page, 'Replay').click();
  await expect(page.getByRole('dialog')).toContainText('orders/shop');
  await button(page, 'Replay 1 event').click();
  await expect(
    page.getByText('0 of 1 event replayed. 1 delivery left out: the destination is disabled.'),
  ).toBeVisible();

  await page.goto(`/events/${id}`);
  await button(page, 'Replay').click();
  await page.getByRole('checkbox', { name: /^shop.*disabled/ }).check();
  await button(page.getByRole('dialog'), 'Replay').click();
  await expect(page.getByText('Nothing was sent for the event. 1 delivery left out')).toBeVisible();
});

test('a replay on a webhook that has only a flow waits for the flow to be chosen', async ({
  page,
  postern,
  receiver,
}) => {
  const webhook = await postern.createWebhook();
  await postern.post(`/webhooks/${webhook.id}/flow`, inLine(post('Send', receiver.url)));
  await send(webhook.url);
  await page.goto(`/webhooks/${webhook.id}/events`);
  await page.getByLabel('Select all shown').check();
  await button(page, 'Replay').click();
  await expect(page.getByRole('dialog')).toContainText(/No destination.*nothing would be sent/);
  await expect(button(page, 'Replay 1 event')).toBeDisabled();
  await page.getByRole('switch', { name: 'Also run their flows again' }).check();
  await button(page, 'Replay 1 event').click();
  await expect(page.getByText('1 of 1 event replayed')).toBeVisible();
  await receiver.waitFor(2);
});
