import { expect, test } from 'vitest';
import { inLine, post, withFlow } from '../flows/build.ts';
import { startReceiver, usePostern } from '../support/index.ts';
import { relay, times } from '../support/scenario.ts';
import { commandsOn } from './command.ts';

const postern = usePostern();
const run = commandsOn(postern, { TZ: 'Europe/Amsterdam' });
const named = (name: string, destination = {}) =>
  relay(postern, { webhook: { name }, destination: { name: 'shop', ...destination } });

test("a replay by ids goes on past another webhook's id, and says which was refused", async () => {
  const [ours, theirs] = [await named('ours'), await named('theirs')];
  const [first, foreign, last] = [await ours.deliver(), await theirs.deliver(), await ours.deliver()];
  const ids = [first.id, foreign.id, last.id, first.id];
  const { code, out, err } = await run('events replay --to ours/shop', ...ids);
  expect([code, out]).toEqual([2, `Replayed ${first.id} to 1 destination.\nReplayed ${last.id} to 1 destination.\n`]);
  expect(err).toMatch(new RegExp(`^${foreign.id} was refused: .*not a destination of the event's webhook`));
  expect(err).toContain('error: Refused 1 of 3 ids.');

  expect((await run('events replay --to ours/shop --to theirs/shop', ...ids)).code).toBe(0);
  await postern.idle();
  expect([ours.receiver.requests.length, theirs.receiver.requests.length]).toEqual([6, 2]);
});

test('a replay that sends nothing says why, and fails', async () => {
  const { deliver, change } = await named('off');
  const [{ id }] = await times(3, () => deliver());
  await change({ enabled: false });
  expect(await run('events replay --webhook off --yes')).toMatchObject({
    code: 1,
    err: expect.stringContaining('off/shop (disabled)'),
    out: 'Replayed 0 of 3 events.\n3 deliveries left out: the destination is disabled.\n',
  });
  expect(await run('events replay', id)).toMatchObject({
    code: 1,
    out: `Nothing was sent for ${id}. 1 delivery left out: the destination is disabled.\n`,
  });

  const hook = await withFlow(postern, inLine(post('Call', (await startReceiver()).url)));
  const { eventId } = await hook.run({ a: 1 });
  expect(await run('events replay', eventId)).toMatchObject({ code: 1, out: expect.stringContaining('--run-flow') });
  expect(await run('events replay --run-flow', eventId)).toMatchObject({
    code: 0,
    out: `Started the flow for ${eventId}.\n`,
  });
});

test('what waits for a paused destination says so', async () => {
  const { id, deliveries } = await (await named('paused', { paused: true })).deliver();
  expect((await run('events replay', id)).out).toContain('1 delivery will wait: the destination is paused.');
  expect((await run('deliveries redeliver', deliveries[0].id)).out).toContain('until its destination is resumed');
});

test('the question says what, where to and which window', async () => {
  const { deliver, webhook } = await named('asked');
  await deliver({ type: 'paid' });
  await postern.post(`/webhooks/${webhook.id}/test`);
  await postern.get(`/events?webhookId=${webhook.id}`);
  const { code, err } = await run('events replay --to asked/shop --since 2020-01-31');
  expect([code, ...err.split('\n')]).toEqual([
    2,
    'What      Events of asked',
    'To        asked/shop',
    'Flow      Does not run',
    expect.stringMatching(/^Received {2}From 2020-01-31 00:00:00 UTC\+01:00 until \d{4}-/),
    '1 event left out: test events hold sample data. Add --include tests to take them.',
    expect.stringContaining('Replay 1 event?'),
    '',
  ]);
  expect((await run('events replay --webhook asked --include tests --dry-run')).out).toBe(
    'The filter matches 2 events.\n',
  );
  expect((await run('dead-letters redeliver --all --dry-run')).err).toContain(
    'Deliveries of every webhook in the workspace Default, with status "failed"',
  );
});

test('an empty list of ids replays nothing', async () => {
  const { deliver, receiver } = await named('empty');
  await deliver();
  const results = [await run('events replay --to empty/shop --yes'), await run('events replay --yes', '')];
  expect([...results.map(({ code }) => code), receiver.requests.length]).toEqual([2, 2, 1]);
});
