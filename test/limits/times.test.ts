// Times that the Worker keeps. Its clock also runs by itself, so "just under" leaves a minute.
import { expect, test } from 'vitest';
import { accountLimits, deliveryLimits, linkLimits, searchLimits } from '../../core/limits.ts';
import { browser, newEmail } from '../accounts/people.ts';
import { usePostern } from '../support/index.ts';
import { DAY, HOUR, MINUTE, NO_OUTAGE_HANDLING, pass, relay, SECOND } from '../support/scenario.ts';

const postern = usePostern();

/** What `look` gives a minute before a time runs out, and just after. It began somewhere within `begin`. */
async function around<T>(lastsMs: number, begin: () => Promise<T>, look: (begun: T) => Promise<unknown>) {
  const earliest = postern.now();
  const begun = await begin();
  await postern.idle();
  const latest = postern.now();
  const seen = [];
  for (const at of [earliest + lastsMs - MINUTE, latest + lastsMs + 1]) {
    await pass(postern, at - postern.now());
    seen.push(await look(begun));
  }
  return seen;
}

test('a delivery waits for a dead target until its limit', async () => {
  const { deliver, delivery } = await relay(postern, { answer: 410 });
  // A ledger looks when cron wakes it.
  const look = ({ id }) => postern.askLedgers('wake').then(() => delivery(id));
  const seen = await around(deliveryLimits.waitOnDeadTargetDays * DAY, deliver, look);
  expect(seen).toMatchObject([{ status: 'pending' }, { status: 'failed', cause: 'expired' }]);
});

test('a bulk job is listed until its limit', async () => {
  const { webhook } = await relay(postern);
  const start = () => postern.post('/bulk-jobs', { action: 'cancel', filter: { webhookId: webhook.id } });
  const statuses = await around(searchLimits.bulkJobDays * DAY, start, async ({ id }) => {
    await postern.cron();
    return (await postern.api('GET', `/bulk-jobs/${id}`)).status;
  });
  expect(statuses).toEqual([200, 404]);
});

test('wrong passwords count until their span ends', async () => {
  const [guesser, email] = [browser(postern), newEmail()];
  const guess = () => guesser.status('POST', '/sign-in', { email, password: 'a wrong guess' });
  const useUpTries = async () => {
    await guess();
    await postern.d1('DB', `UPDATE password_tries SET count = ${accountLimits.wrongPasswordsPerClient}`);
  };
  expect(await around(accountLimits.signInWindowMinutes * MINUTE, useUpTries, guess)).toEqual([429, 401]);
});

test.each([
  [-1, -1],
  [0, 0],
  [1, 0],
])('a Retry-After %i min past its limit is kept as %i min past it', async (asked, kept) => {
  const most = deliveryLimits.retryAfterSeconds * SECOND;
  const answer = { status: 429, headers: { 'retry-after': (most + asked * MINUTE) / SECOND } };
  const { deliver, change } = await relay(postern, { answer, destination: NO_OUTAGE_HANDLING });
  const [{ attempts, nextAttemptAt }] = (await deliver()).deliveries;
  expect(Math.floor((Date.parse(nextAttemptAt) - Date.parse(attempts[0].startedAt) - most) / MINUTE)).toBe(kept);
  await change({ paused: true });
});

test.each([
  [-1, 1],
  [1, 0],
])('a schedule that is noticed %i min past its limit fires %i times', async (minutes, fired) => {
  const due = new Date(Math.floor(postern.now() / DAY) * DAY + 2 * DAY);
  const schedules = [{ name: 'weekly', cron: `0 0 * * ${due.getUTCDay()}` }];
  const { receiver, webhook } = await relay(postern, { webhook: { schedules } });
  await pass(postern, due.getTime() + linkLimits.scheduleCatchUpHours * HOUR + minutes * MINUTE - postern.now());
  expect(receiver.requests).toHaveLength(fired);
  await postern.delete(`/webhooks/${webhook.id}`);
});
