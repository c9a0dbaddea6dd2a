import { expect, expectAccessible, test } from './support.ts';

test('an unknown address shows the shell and says so', async ({ page }) => {
  await page.goto('/nowhere');
  await expect(page.getByText('There is no such page')).toBeVisible();
  await expectAccessible(page);
});
