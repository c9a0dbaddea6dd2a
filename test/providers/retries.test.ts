import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { packagePath } from '../../cli/package-path.ts';
import { usePostern } from '../support/index.ts';
import { HOUR, MINUTE, pass, relay, send } from '../support/scenario.ts';
import { senderNamed, signedBy } from './senders.ts';

const postern = usePostern();

async function senderFor(provider: string, options = {}) {
  const sender = senderNamed(provider);
  const keys = sender.keys();
  const relayed = await relay(postern, { webhook: { verification: { provider, secret: keys.secret, ...options } } });
  return {
    ...relayed,
    signed: (request = {}) => signedBy({ ...sender, ...request }, keys, relayed.webhook.url, postern.now()),
  };
}

test.each([
  ['linear', MINUTE + HOUR + 6 * HOUR],
  ['zoom', 85 * MINUTE],
  ['mailgun', 8 * HOUR],
  ['sendgrid', 24 * HOUR],
  ['calendly', 24 * HOUR],
  ['discord', 10 * MINUTE],
])("%s's last retry passes with its first signature, and is a repeat if the first got in", async (provider, lastMs) => {
  const { signed, calls } = await senderFor(provider);
  const [arrived, lost] = [await signed(), await signed()];
  await send(arrived.url, arrived.body, arrived.headers);
  await pass(postern, lastMs);
  for (const { url, body, headers } of [arrived, lost]) await send(url, body, headers);
  expect((await calls()).map(({ outcome }) => outcome).toReversed()).toEqual(['accepted', 'deduplicated', 'accepted']);
});

test("a captured call of Linear's does not pass under a new delivery id", async () => {
  const { signed, events } = await senderFor('linear');
  const { url, body, headers } = await signed();
  await send(url, body, headers);
  await pass(postern, 7 * HOUR);
  expect((await send(url, body, { ...headers, 'linear-delivery': 'another' })).body.status).toBe('deduplicated');
  expect(await events()).toMatchObject([{ senderId: headers['linear-delivery'] }]);
});

test("SendGrid's inbound email, which has no id, passes only once", async () => {
  const { signed, send: post } = await senderFor('sendgrid');
  const request = () => ({ headers: { 'content-type': 'application/x-www-form-urlencoded' }, body: 'from=a&text=b' });
  const { body, headers } = await signed({ request });
  expect([(await post(body, headers)).body.status, (await post(body, headers)).body.status]).toEqual([
    'accepted',
    'deduplicated',
  ]);
});

test('a longer tolerance lengthens the dedup window', async () => {
  const { signed, send: post } = await senderFor('gitlab', { toleranceSeconds: 7200 });
  const { body, headers } = await signed();
  await post(body, headers);
  await pass(postern, 119 * MINUTE);
  expect((await post(body, headers)).body.status).toBe('deduplicated');
});

test("upgrading replaces an old default tolerance with today's, and keeps one that was chosen", async () => {
  const saved = { linear: 60, zoom: 300, sendgrid: 300, calendly: 300, discord: 300 };
  const old = await Promise.all(
    Object.entries(saved).map(([name, toleranceSeconds]) => senderFor(name, { toleranceSeconds })),
  );
  const fresh = await Promise.all(Object.keys(saved).map((name) => senderFor(name)));
  const chosen = await senderFor('linear', { toleranceSeconds: 300 });
  const calls = await Promise.all([...old, chosen].map(({ signed }) => signed()));
  await postern.d1('DB', readFileSync(packagePath('migrations/db/0008_default_tolerances.sql'), 'utf8'));
  await postern.cron();
  await pass(postern, 10 * MINUTE);

  const replies = await Promise.all(calls.map(({ url, body, headers }) => send(url, body, headers)));
  expect(replies.map(({ status }) => status === 401)).toEqual([...old.map(() => false), true]);
  const afterSave = await Promise.all(
    old.map(({ webhook }) => postern.patch(`/webhooks/${webhook.id}`, { priority: 1 })),
  );
  expect(afterSave.map(({ verification }) => verification)).toEqual(fresh.map(({ webhook }) => webhook.verification));
});
