import { droppedBefore } from '../../core/api/log-gaps.ts';
import { expect, expectAccessible, send, test } from './support.ts';

// A real log would have to hold 8 GB, so the gap is added to the reply on its way.
test('a page says what the log could not cover, and other pages do not', async ({ page, postern }) => {
  const webhook = await postern.createWebhook({});
  await send(webhook.url);
  await page.route(/\/api\/v1\/events\?/, async (route) => {
    const reply = await (await route.fetch()).json();
    await route.fulfill({ json: { ...reply, incomplete: [droppedBefore(Date.UTC(2030, 0, 15, 12))] } });
  });
  const notice = page.getByText(/The log was full, so finished events from before Jan 1\d, 2030/);
  await page.goto('/events');
  await expect(notice).toBeVisible();
  await expectAccessible(page);
  await page.getByRole('navigation', { name: 'Main' }).getByRole('link', { name: 'Settings' }).click();
  await expect(notice).toBeHidden();
});
