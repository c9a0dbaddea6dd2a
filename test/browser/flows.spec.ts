import { nodeTypes } from '../../core/flows/nodes/index.ts';
import { adding, inLine, node, post } from '../flows/build.ts';
import { startMailServer } from '../flows/nodes-support.ts';
import { add, box, button, field, MARKUP, ORDER, panelOf, save, send, step } from './flow-page.ts';
import { expect, expectAccessible, test } from './support.ts';

test('draws validator → transform → HTTP request → email, sends an event and shows its run', async ({
  page,
  postern,
  receiver,
}) => {
  const mail = await startMailServer();
  const webhook = await postern.createWebhook();
  await send(webhook.url, ORDER.replace('890,', '891,'));
  await page.goto(`/webhooks/${webhook.id}/flow`);
  const panel = panelOf(page);
  await expect(panel).toContainText(webhook.id);
  await expectAccessible(page);

  await add(page, 'Schema Validator').click();
  await field(page, 'JSON Schema').fill('{"type": "object", "required": ["id"');
  await expect(box(page, 'Schema Validator')).toContainText('must be a JSON object');
  await field(page, 'JSON Schema').fill('{"type": "object", "required": ["id"]}');
  await expect(panel).toContainText('The sample passes');

  await add(page, 'Transform').click();
  await field(page, 'Template').fill('{"order": {{payload.id}}, "name": ');
  await page.keyboard.type('{{payload.cus');
  await page.getByRole('option', { name: /^payload\.customer/ }).click();
  await page.keyboard.type('}} }');
  await expect(panel.getByRole('group', { name: 'Preview' })).toContainText('12345678901234567891');

  await add(page, 'HTTP Request').click();
  await expect(box(page, 'HTTP Request')).toContainText('URL must be a URL');
  await field(page, 'URL').fill(`${receiver.url}/orders`);
  await panel.getByLabel('Send', { exact: true }).selectOption('fields');
  await button(page, 'Fill in defaults').click();
  await expect(field(page, 'Value')).toHaveText(['{{payload.order}}', '{{payload.name}}']);
  await expectAccessible(page);

  // This one is dragged in, and joined with the mouse.
  const canvas = (await page.getByLabel('Canvas').boundingBox())!;
  await add(page, 'Email').dragTo(page.getByLabel('Canvas'), {
    targetPosition: { x: canvas.width - 120, y: canvas.height - 60 },
  });
  await expect(box(page, 'Email')).toContainText('Not connected');
  await box(page, 'HTTP Request').locator('[data-handleid=out]').dragTo(box(page, 'Email').locator('.target'));
  await expect(box(page, 'Email')).not.toContainText('Not connected');
  await button(page, 'New credential').click();
  const dialog = page.getByRole('dialog');
  await dialog.getByLabel('Name', { exact: true }).fill('Mail');
  await dialog.getByLabel('Host').fill('127.0.0.1');
  await dialog.getByLabel('Port').fill(String(mail.settings.port));
  await dialog.getByLabel('Encryption').selectOption('none');
  await dialog.getByLabel('User name').fill(mail.settings.username);
  await dialog.getByLabel('Password').fill(mail.settings.password);
  await button(page, 'Create').click();
  await expect(panel.getByLabel('Send through')).toHaveValue('Mail');
  await field(page, 'From').fill('postern@example.com');
  await button(page, 'Add address').click();
  await field(page, 'To: address 1').fill('orders@example.com');
  await field(page, 'Text').fill('For {{payload.name}}');
  await field(page, 'Subject').fill('Order {{payload.order}}: ');
  await page.keyboard.type('{{$("HTTP Request").st');
  await page.getByRole('option', { name: /^\$\("HTTP Request"\)\.status/ }).click();
  await page.keyboard.type('}}');

  await box(page, 'HTTP Request').click();
  await field(page, 'Name').first().fill(MARKUP);
  await page.keyboard.press('Enter');
  await button(page, 'Arrange').click();
  await save(page, 1);

  const { eventId } = await send(webhook.url);
  await page.goto(`/events/${eventId}`);
  await page.getByRole('link', { name: 'Open the run' }).click();
  await expect(page.getByText('Succeeded')).toBeVisible();
  expect(receiver.requests.map(({ text }) => text)).toEqual([`{"order":12345678901234567890,"name":"${MARKUP}"}`]);
  expect(mail.mails.map(({ subject }) => subject)).toEqual(['Order 12345678901234567890: 200']);
  await mail.close();
  await expect(page.getByLabel(/, taken$/)).toHaveCount(4);
  await expect(page.getByRole('list', { name: 'Steps' }).getByRole('listitem')).toHaveCount(4);
  await box(page, MARKUP).click();
  await expect(step(page, MARKUP).getByRole('group', { name: 'Input' })).toContainText(
    `order: 12345678901234567890name: "${MARKUP}"`,
  );
  await expect(step(page, MARKUP).getByRole('group', { name: 'Output' })).toContainText('status: 200');
  await expect(page.locator('main img')).toHaveCount(0);
  await expectAccessible(page);
});

test('edits by keyboard, undoes, keeps a draft, and overwrites nobody', async ({ page, postern, expectedErrors }) => {
  expectedErrors.push(/status of (412|422)/);
  const webhook = await postern.createWebhook();
  const path = `/webhooks/${webhook.id}/flow`;
  const branch = node('Route', 'branch', { branches: [{ port: 'big', filter: {} }] });
  const flow = adding(
    adding(inLine(branch), 'Route.big', node('Wait', 'delay')),
    'Route.otherwise',
    node('Note', 'delay'),
  );
  await postern.post(path, flow);
  const edges = async () => (await postern.get(path)).edges.map((edge: object) => Object.values(edge).join(' '));
  await page.goto(path);

  await box(page, 'Note').press('Enter');
  await page.keyboard.press('Delete');
  await expect(box(page, 'Note')).toHaveCount(0);
  await page.keyboard.press('Control+z');
  await expect(page.getByText('Version 1 is live')).toBeVisible();
  await button(page, 'Redo').click();
  await expect(box(page, 'Note')).toHaveCount(0);

  await box(page, 'Route').press('Enter');
  await field(page, 'Branch name').fill('large');
  await page.keyboard.press('Enter');
  await panelOf(page)
    .getByRole('group', { name: 'On an error' })
    .getByRole('button', { name: 'Connect' })
    .press('Enter');
  await page.getByRole('menuitem', { name: 'Wait' }).press('Enter');
  await page.getByRole('navigation', { name: 'Main' }).getByRole('link', { name: 'Events' }).click();
  await expect(page.getByRole('heading', { name: 'Events' })).toBeVisible();
  await page.goto(path);
  await expect(page.getByText('Unsaved changes')).toBeVisible();

  await postern.post(path, flow);
  await page.keyboard.press('Control+s');
  await expect(page.getByText('Someone else changed this flow')).toBeVisible();
  expect(await edges()).toContain('Route otherwise Note');
  await button(page, 'Save mine over it').click();
  await expect(page.getByText('Version 3 is live')).toBeVisible();
  expect(await edges()).toEqual(['webhook out Route', 'Route large Wait', 'Route error Wait']);

  // What only the server can know lands on the node too.
  const other = await postern.createWebhook({ name: 'billing' });
  await page.reload();
  await add(page, 'Webhook').click();
  await panelOf(page).getByLabel('Webhook', { exact: true }).selectOption(other.id);
  await postern.delete(`/webhooks/${other.id}`);
  await button(page, 'Save').click();
  await expect(box(page, 'Fire webhook')).toContainText('must be the id of another webhook');
});

test('branches change places with their edges, and a schema keeps every digit', async ({ page, postern }) => {
  const webhook = await postern.createWebhook();
  const path = `/webhooks/${webhook.id}/flow`;
  const branches = ['a', 'b', 'c'].map((port) => ({ port, filter: { eventTypes: [port] } }));
  const check = node('Check', 'validator', { schema: {} });
  await postern.post(path, adding(inLine(node('Route', 'branch', { branches })), 'Route.c', check));
  await page.goto(path);

  await box(page, 'Route').press('Enter');
  await button(page, 'Move branch 3 up').press('Enter');
  await page.keyboard.press('Enter');
  await expect(field(page, 'Branch name').first()).toHaveValue('c');
  await expect(button(page, 'Move branch 1 down')).toBeFocused();
  await box(page, 'Check').press('Enter');
  await field(page, 'JSON Schema').fill('{"minimum": 7615917337495251231}');
  await save(page, 2);

  const { nodes, edges } = await postern.get(path);
  expect(nodes[0].settings.branches).toMatchObject([branches[2], branches[0], branches[1]]);
  expect(edges[1]).toEqual({ from: 'Route', port: 'c', to: 'Check' });
  expect(nodes[1].settings.schema).toEqual({ minimum: '7615917337495251231' });
});

test('tests a flow with an example, a stored event and the input from the node above', async ({
  page,
  postern,
  receiver,
}) => {
  const webhook = await postern.createWebhook();
  await send(webhook.url);
  const shape = node('Shape', 'transform', { template: '{"order": {{payload.id}} }' });
  await postern.post(
    `/webhooks/${webhook.id}/flow`,
    inLine(post('First', `${receiver.url}/first`), shape, post('Last', `${receiver.url}/last`)),
  );
  await page.goto(`/webhooks/${webhook.id}/flow`);
  async function run(input: string, prepare?: () => Promise<void>) {
    receiver.requests.length = 0;
    await button(page, 'Test').click();
    await button(page, input).click();
    await prepare?.();
    await button(page, 'Run the test').click();
    await expect(page.getByRole('dialog')).toHaveCount(0);
    await expect(page.getByRole('status', { name: 'Test run' })).toContainText('Succeeded');
    return receiver.requests.map(({ text }) => text);
  }
  expect(await run('A stored event')).toEqual([ORDER, '{"order":12345678901234567890}']);
  const ownBody = () => page.getByRole('textbox', { name: 'Body' }).fill('{"id":7}');
  expect(await run('An example', ownBody)).toEqual(['{"id":7}', '{"order":7}']);
  await box(page, 'Last').click();
  await expect(step(page, 'Last').getByRole('group', { name: 'Input' })).toContainText('order: 7');
  expect(await run('Input from Shape', () => expectAccessible(page))).toEqual(['{"order":7}']);
  await expectAccessible(page);
});

test('has a form for every node, with headers, retries, tools and links from an AI node', async ({
  page,
  postern,
  receiver,
}) => {
  const webhook = await postern.createWebhook();
  const billing = await postern.createWebhook({ name: 'billing', internalCalls: true });
  const path = `/webhooks/${webhook.id}/flow`;
  const panel = panelOf(page);
  await page.goto(path);
  for (const { label } of Object.values(nodeTypes)) {
    await page.getByRole('group', { name: 'Add a node' }).getByRole('button', { name: label, exact: true }).click();
    await expect(box(page, label === 'Webhook' ? 'Fire webhook' : label)).toBeInViewport();
    await button(page, 'Remove').click();
  }

  await add(page, 'Delay').click();
  await panel.getByLabel('Unit').selectOption('days');
  await field(page, 'Wait').fill('2');
  await add(page, 'HTTP Request').click();
  await field(page, 'URL').fill(receiver.url);
  await panel.getByText('More settings').click();
  await button(page, 'Add header').click();
  await field(page, 'Name of header 1').fill('X-Shop');
  await field(page, 'Value of header 1').fill('{{meta.webhookName}}');
  await panel.getByText(/^Retries/).click();
  await field(page, 'Retries').fill('3');
  await button(page, 'AI').click();
  await field(page, 'Model').fill('any');
  await button(page, 'Add tool').click();
  const tools = panel.getByRole('group', { name: 'Tools' });
  await tools.getByLabel('Webhook').selectOption(billing.id);
  await tools.getByLabel('Name').fill('bill');
  await save(page, 1);
  const before = await postern.get(path);
  expect(before.nodes).toMatchObject([
    { settings: { seconds: 172_800 } },
    { settings: { headers: { 'X-Shop': '{{meta.webhookName}}' } }, retry: { maxRetries: 3, maxTotalSeconds: 30 } },
    { settings: { tools: [{ webhookId: billing.id, name: 'bill' }] } },
  ]);
  await button(page, 'Add link').click();
  await page.getByLabel('Target').selectOption(billing.id);
  await button(page, 'Link').click();
  await expect(panel.getByRole('group', { name: 'Outgoing links' })).toContainText('billingActive');
  await expectAccessible(page);

  await button(page, 'Show everything').click();
  await page.getByLabel('From HTTP Request (out) to AI').press('Enter');
  await page.keyboard.press('Delete');
  await expect(box(page, 'AI')).toContainText('Not connected');
  await box(page, 'Delay').dragTo(page.getByLabel('Canvas'), { targetPosition: { x: 120, y: 60 }, steps: 5 });
  await save(page, 2);
  const after = await postern.get(path);
  expect(after.edges).toHaveLength(2);
  expect(after.nodes[0].position.x).toBeLessThan(before.nodes[0].position.x);
});

test('a viewer sees the flow and cannot change it', async ({ page, postern }) => {
  const { id } = await postern.createWebhook();
  await postern.post(`/webhooks/${id}/flow`, inLine(node('Shape', 'transform', { template: '{"kept": true}' })));
  const invitation = await postern.post('/invitations', { email: 'flow-viewer@example.com', role: 'viewer' });
  await page.context().clearCookies();
  await page.goto(invitation.url);
  await page.getByLabel('Your name').fill('Support');
  await page.getByLabel('Password').fill('a long enough password');
  await button(page, 'Accept invitation').click();
  await expect(page.getByRole('heading', { name: 'Overview' })).toBeVisible();

  await page.goto(`/webhooks/${id}/flow`);
  await box(page, 'Shape').click();
  await page.keyboard.press('Delete');
  await expect(field(page, 'Name')).toBeDisabled();
  await field(page, 'Template').press('x');
  await expect(field(page, 'Template')).toHaveText('{"kept": true}');
  await expect(page.getByRole('button', { name: /^(Save|Test|Remove|Undo|Delay)$/ })).toHaveCount(0);
  await expect(page.getByText('Version 1 is live')).toBeVisible();
  await expectAccessible(page);
});
