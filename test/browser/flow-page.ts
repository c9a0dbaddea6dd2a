import { expect, type Page } from '@playwright/test';

export const MARKUP = '<img src=x onerror=alert(1)>';
export const ORDER = `{"id":12345678901234567890,"customer":"${MARKUP}","total":49.5}`;

export const send = (url: string, body = ORDER) =>
  fetch(url, { method: 'POST', headers: { 'content-type': 'application/json' }, body }).then((reply) => reply.json());

export const panelOf = (page: Page) => page.getByRole('complementary', { name: 'Side panel' });
export const box = (page: Page, name: string) => page.getByLabel('Canvas').getByRole('group', { name, exact: true });
export const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true });
export const add = (page: Page, name: string) =>
  page.getByRole('group', { name: 'Add a node' }).getByRole('button', { name });
export const field = (page: Page, name: string) => panelOf(page).getByRole('textbox', { name, exact: true });
export const step = (page: Page, name: string) => page.getByRole('listitem', { name, exact: true });

export async function save(page: Page, version: number) {
  await button(page, 'Save').click();
  await expect(page.getByText(`Version ${version} is live`)).toBeVisible();
}
