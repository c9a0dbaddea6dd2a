import { expect, test } from 'vitest';
import { startPostern, startReceiver } from '../support/index.ts';
import { DAY, HOUR, MINUTE, pass } from '../support/scenario.ts';
import { bodies, withFlow } from './build.ts';

const dueTimes = ({ requests }) => requests.map(({ headers }) => headers['x-postern-scheduled-for']).toSorted();

async function scheduled(startsAt: (year: number) => number, schedule: object) {
  const [postern, receiver] = [await startPostern(), await startReceiver()];
  await postern.advance(startsAt(new Date().getUTCFullYear() + 2) - postern.now());
  const schedules = [{ name: 'tick', ...schedule }];
  const hook = await withFlow(postern, null, { publicUrl: false, schedules, destinations: [{ url: receiver.url }] });
  return { postern, receiver, hook };
}

/** Midnight before the day on which Europe's clocks change. */
const eveOfLastSunday = (month: number) => (year: number) =>
  Date.UTC(year, month, 30 - new Date(Date.UTC(year, month, 31)).getUTCDay());

test('fires once per due time, across a restart and an edit, and makes up for what it missed', async () => {
  const { postern, receiver, hook } = await scheduled((year) => Date.UTC(year, 0, 1, 0, 30), {
    cron: ' 0  * * * * ',
    payload: { job: 'report' },
  });
  await pass(postern, HOUR);
  await postern.restart();
  await hook.change({ name: 'renamed' });
  await pass(postern, 3 * HOUR);
  await postern.cron();
  await postern.idle();

  expect(dueTimes(receiver).map((time) => time.slice(11, 16))).toEqual(['01:00', '02:00', '03:00', '04:00']);
  expect(bodies(receiver)[0]).toEqual({ job: 'report' });
  expect((await hook.events())[0]).toMatchObject({ source: 'schedule', type: 'schedule' });

  await hook.change({ enabled: false });
  await pass(postern, 2 * HOUR);
  await hook.change({ enabled: true });
  await pass(postern, 20 * MINUTE);
  expect(receiver.requests).toHaveLength(4);

  await pass(postern, 3 * DAY);
  expect(receiver.requests).toHaveLength(4 + 24);

  const refusal = async (schedule: object) =>
    (await postern.api('PATCH', `/webhooks/${hook.id}`, { schedules: [{ name: 'x', ...schedule }] })).body.error
      .message;
  expect(await refusal({ cron: '* * * * * *' })).toContain('schedules[0].cron: must have five fields');
  expect(await refusal({ cron: '61 * * * *' })).toContain('is not a cron expression');
  expect(await refusal({ cron: '0 0 30 2 *' })).toContain('never due');
  expect(await refusal({ cron: '@daily', timeZone: 'Mars/Base' })).toContain('timeZone');
});

test.each([
  ['skip', 2, ['01:30', '01:00', '00:30']],
  ['repeat', 9, ['00:30', '00:30', '01:30']],
])('fires once on the day that clocks %s its hour', async (_, month, utcTimes) => {
  const { postern, receiver } = await scheduled(eveOfLastSunday(month), {
    cron: '30 2 * * *',
    timeZone: 'Europe/Amsterdam',
  });
  await pass(postern, 3 * DAY, 6 * HOUR);
  expect(dueTimes(receiver).map((time) => time.slice(11, 16))).toEqual(utcTimes);
  expect(new Set(dueTimes(receiver).map((time) => time.slice(0, 10))).size).toBe(3);
});
