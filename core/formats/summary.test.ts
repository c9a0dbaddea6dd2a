import { createRequire } from 'node:module';
import { expect, test } from 'vitest';
import { examples } from '../examples/index.ts';
import { scopeOf } from '../templates/scope.fixture.ts';
import { summarise } from './summary.ts';

const githubEvents = createRequire(import.meta.url)('@octokit/webhooks-examples');
const github = (name: string) => githubEvents.find((event) => event.name === name).examples;

function summary(body, headers = {}) {
  const { title, text, fields } = summarise(scopeOf(body, { headers }));
  return { title, text, fields: Object.fromEntries(fields.map(({ name, value }) => [name, value])) };
}

const stripeEvent = (type: string, object: object) => ({ id: 'evt_1', type, livemode: true, data: { object } });

test.each([
  ['stripe-checkout', { fields: { Amount: '42.00 USD', Status: 'paid', Email: 'customer@example.com', Mode: 'test' } }],
  ['paddle', { title: 'transaction.completed', fields: { Amount: '19.00 EUR' } }],
  ['github', { title: 'Push to main', text: 'Fix the order total' }],
  ['sentry', { title: 'TypeError: cart is undefined', fields: { Level: 'error', Project: 'shop' } }],
  ['linear', { title: 'SHOP-1 Add gift cards', fields: { State: 'Todo' } }],
  ['jira', { title: 'SHOP-1 The cart forgets coupons', fields: { Status: 'To Do' } }],
  ['twilio', { title: 'Message from +12025550100', text: 'Where is my order?' }],
  ['telegram', { title: 'Message from Sample', text: 'Where is my order?' }],
  ['typeform', { text: 'email: customer@example.com\nrating: 9' }],
  ['zoom', { title: 'Weekly planning' }],
])('the %s example', (name, expected) => {
  const { body, headers } = examples.find((example) => example.name === name).request(0);
  expect(summary(body, headers)).toMatchObject(expected);
});

test.each([
  ['issue_comment', 'issue', 'comment'],
  ['pull_request_review_comment', 'pull_request', 'comment'],
  ['discussion_comment', 'discussion', 'comment'],
  ['pull_request_review', 'pull_request', 'review'],
])("GitHub's %s shows the remark, under the title of what it is about", (name, subject, remark) => {
  for (const payload of github(name)) {
    expect(summary(payload)).toMatchObject({
      title: `#${payload[subject].number} ${payload[subject].title}`,
      text: payload[remark].body ?? '',
      fields: { By: payload.sender.login, Link: payload[remark].html_url },
    });
  }
});

test("GitHub's other common events say what happened", () => {
  const closed = github('pull_request').find(({ action }) => action === 'closed');
  const merged = { ...closed, pull_request: { ...closed.pull_request, merged: true } };
  expect(summary(merged)).toMatchObject({ text: '', fields: { Action: 'merged' } });
  const opened = github('issues').find(({ action, issue }) => action === 'opened' && issue.body);
  expect(summary(opened).text).toBe(opened.issue.body);
  for (const payload of github('workflow_run').filter(({ workflow_run }) => workflow_run.conclusion))
    expect(summary(payload).fields.State).toBe(payload.workflow_run.conclusion);
  for (const payload of github('status')) expect(summary(payload).title).toBe(payload.context);
  for (const payload of github('ping')) expect(JSON.stringify(summary(payload))).not.toContain(payload.hook.config.url);
  const [dispatch] = github('repository_dispatch');
  expect(summary({ ...dispatch, client_payload: { version: '1.2' } }).fields).toMatchObject({ version: '1.2' });
});

test.each([
  [
    "a failed Stripe payment, in Stripe's units",
    stripeEvent('payment_intent.payment_failed', {
      id: 'pi_1',
      amount: 50_000,
      currency: 'isk',
      client_secret: 'hush',
      last_payment_error: { message: 'Declined' },
    }),
    { title: 'payment_intent.payment_failed', text: 'Declined', fields: { Amount: '500.00 ISK', ID: 'pi_1' } },
  ],
  [
    'a Stripe event of another kind',
    stripeEvent('setup_intent.created', { id: 'seti_1', usage: 'off_session', client_secret: 'hush' }),
    { title: 'setup_intent.created', text: '', fields: { ID: 'seti_1', usage: 'off_session' } },
  ],
  [
    'a WooCommerce order',
    {
      number: '7',
      total: '9.50',
      currency: 'EUR',
      billing: { first_name: 'Ada' },
      line_items: [{ name: 'Mug', quantity: 1 }],
    },
    { title: 'Order #7', text: '1 × Mug', fields: { Total: '9.50 EUR', Customer: 'Ada' } },
  ],
  [
    'a Square payment',
    {
      merchant_id: 'M',
      type: 'payment.updated',
      data: { type: 'payment', object: { payment: { amount_money: { amount: 100, currency: 'JPY' } } } },
    },
    { title: 'payment.updated', text: '', fields: { Amount: '100 JPY' } },
  ],
  [
    'a GitLab comment',
    {
      object_kind: 'note',
      project: { name: 'shop' },
      object_attributes: { note: 'Agreed' },
      merge_request: { title: 'Add tax', description: 'Old' },
    },
    { title: 'Add tax', text: 'Agreed', fields: { Project: 'shop' } },
  ],
  [
    "an unknown sender's comment",
    { ticket: { title: 'Late', body: 'Old' }, comment: { body: 'New' } },
    { title: 'Late', text: 'New', fields: { 'ticket.body': 'Old' } },
  ],
  [
    "an unknown sender's list, whose first item is no title",
    { items: [{ title: 'Mug' }] },
    { title: undefined, text: '', fields: { 'items.0.title': 'Mug' } },
  ],
])('%s', (_, payload, expected) => {
  expect(summary(payload)).toEqual(expected);
});

test("an unknown sender's content comes before its envelope", () => {
  const envelope = Object.fromEntries(Array.from({ length: 12 }, (_, index) => [`envelope${index}`, index]));
  const { fields } = summary({ id: 'event', ...envelope, data: { id: 'order', colour: 'red' } });
  expect(Object.keys(fields).slice(0, 2)).toEqual(['data.id', 'data.colour']);
});

test('a long order is cut short', () => {
  const line_items = Array.from({ length: 13 }, () => ({ title: 'Mug', quantity: 1 }));
  expect(summary({ total_price: '1.00', line_items }).text).toBe(`${'1 × Mug\n'.repeat(10)}and 3 more`);
});
