import { adding, inLine, node, requiring, transform } from '../flows/build.ts';
import { add, box, button, field, panelOf, save, send } from './flow-page.ts';
import { expect, test } from './support.ts';

const URL = 'https://example.com/orders';

async function openFlow(page, postern, flow) {
  const { id, url } = await postern.createWebhook();
  const path = `/webhooks/${id}/flow`;
  await postern.post(path, flow);
  await page.goto(path);
  return { url, stored: () => postern.get(path) };
}

test('headers with a dot in their name, and conditions, follow a renamed node', async ({ page, postern, receiver }) => {
  const reference = '{{$("Look").ref}}';
  const { url } = await openFlow(
    page,
    postern,
    inLine(
      transform('Look', '{"ref": "A-1"}'),
      node('Known', 'filter', { conditions: [{ any: [{ path: '$("Look").ref', op: 'eq', value: 'A-1' }] }] }),
      node('Book', 'http', { url: receiver.url, headers: { 'X.B': reference, X: 'plain', 'X.': reference } }),
    ),
  );
  await box(page, 'Look').press('Enter');
  await field(page, 'Name').fill('Find');
  await box(page, 'Book').click();
  await page.reload();
  await save(page, 2);

  await send(url);
  expect((await receiver.waitFor(1))[0].headers).toMatchObject({ 'x.b': 'A-1', x: 'plain', 'x.': 'A-1' });
});

test('Ctrl+S and Save take the name that is being typed', async ({ page, postern }) => {
  const route = node('Route', 'branch', { branches: [{ port: 'big', filter: {} }] });
  const book = node('Book', 'http', { url: URL, headers: { 'X-Shop': 'north' } });
  const { stored } = await openFlow(page, postern, adding(inLine(route), 'Route.big', book));
  async function saveWhileIn(label: string, name: string, version: number) {
    await field(page, label).fill(name);
    await page.keyboard.press('Control+s');
    await expect(page.getByText(`Version ${version} is live`)).toBeVisible();
  }

  await box(page, 'Route').press('Enter');
  await saveWhileIn('Name', 'Sort', 2);
  await field(page, 'Branch name').fill('large');
  await field(page, 'Name').fill('Book');
  await page.keyboard.press('Control+s');
  await expect(panelOf(page)).toContainText('This name is taken.');
  await saveWhileIn('Name', 'Split by size', 3);

  await box(page, 'Book').press('Enter');
  await panelOf(page).getByText('More settings').click();
  await saveWhileIn('Name of header 1', 'X-Store', 4);
  await field(page, 'Name').fill('Order');
  // The button is still disabled when the mouse goes down on it.
  await button(page, 'Save').click({ force: true, delay: 100 });
  await expect(page.getByText('Version 5 is live')).toBeVisible();
  expect(await stored()).toMatchObject({
    nodes: [{ name: 'Split by size' }, { name: 'Order', settings: { headers: { 'X-Store': 'north' } } }],
    edges: [{ port: 'out' }, { port: 'large' }],
  });
});

test('switching "Send" and back keeps the template and the fields', async ({ page, postern }) => {
  const book = node('Book', 'http', { url: URL, send: 'template', template: '{"ref": {{$("Look").ref}} }' });
  const { stored } = await openFlow(page, postern, inLine(transform('Look', '{"ref": 1}'), book));
  const sending = (choice: string) => panelOf(page).getByLabel('Send', { exact: true }).selectOption(choice);

  await box(page, 'Book').press('Enter');
  await sending('record');
  await sending('template');
  await expect(page.getByText('Version 1 is live')).toBeVisible();
  await sending('fields');
  await button(page, 'Add field').click();
  await field(page, 'Value').fill('{{payload.ref}}');
  await sending('record');
  await box(page, 'Look').press('Enter');
  await field(page, 'Name').fill('Find');
  await box(page, 'Book').press('Enter');
  await page.reload();
  await save(page, 2);
  expect((await stored()).nodes[1].settings).toMatchObject({ send: 'record', template: null, fields: [] });

  await box(page, 'Book').press('Enter');
  await sending('fields');
  await expect(field(page, 'Value')).toHaveText('{{payload.ref}}');
  await sending('template');
  await save(page, 3);
  expect((await stored()).nodes[1].settings).toMatchObject({ template: '{"ref": {{$("Find").ref}} }', fields: [] });
});

test('a second node after a validator or a branch gets the same records as the first', async ({ page, postern }) => {
  const route = node('Route', 'branch', { branches: [{ port: 'big', filter: {} }] });
  const flow = adding(inLine(requiring('id'), route), 'Route.big', node('Wait', 'delay'));
  const { stored } = await openFlow(page, postern, flow);
  for (const above of ['Check', 'Route']) {
    await box(page, above).press('Enter');
    await add(page, 'Delay').click();
  }
  await save(page, 2);
  expect((await stored()).edges.slice(3)).toMatchObject([
    { from: 'Check', port: 'out' },
    { from: 'Route', port: 'big' },
  ]);
});
