import type { Locator, Page } from '@playwright/test';
import { expect } from './support.ts';

export const card = (page: Page, name: string) => page.getByRole('region', { name, exact: true });

export const button = (within: Page | Locator, name: string) => within.getByRole('button', { name, exact: true });

export const field = (within: Locator, name: string) => within.getByLabel(name, { exact: true });

export async function openCard(page: Page, name: string) {
  await button(card(page, name), 'Edit').click();
  return card(page, name);
}

/** A card closes only once all of it is saved. */
export async function closeCard(opened: Locator) {
  await button(opened, 'Done').click();
  await expect(button(opened, 'Edit')).toBeVisible();
}
