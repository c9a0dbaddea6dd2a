import { expect, test } from 'vitest';
import { usePostern } from '../support/index.ts';
import { pass, relay, SECOND, times } from '../support/scenario.ts';
import { commandsOn } from './command.ts';

const postern = usePostern();
const run = commandsOn(postern);

async function exported(words: string) {
  const { code, out, err } = await run(`events export ${words}`);
  expect({ code, err }).toMatchObject({ code: 0 });
  return { err, lines: out.trimEnd().split('\n') };
}

test('each line is the event as the API shows it, and its exact body', async () => {
  const { webhook, deliver } = await relay(postern);
  const texts = ['\uFEFF{"id": 12345678901234567890, "name": "Zoë"}\r\n', '', 'é'.repeat(200_000)];
  const expected = [];
  for (const body of texts) expected.unshift({ ...(await deliver(body)), body });
  for (const bytes of [Buffer.from([0xff, 0, 0xfe]), Buffer.alloc(300_000, 0xff)]) {
    expected.unshift({ ...(await deliver(bytes)), bodyBase64: bytes.toString('base64') });
  }
  const { lines } = await exported(`--webhook ${webhook.id}`);
  expect(lines.map((line) => Object.entries(JSON.parse(line)))).toEqual(expected.map(Object.entries));
});

test('pages end at a limit on bytes, and give every event of several webhooks once, newest first', async () => {
  const webhooks = await times(8, (index) => relay(postern, { webhook: { name: `shop-${index}` } }));
  const sent = await times(48, (index) =>
    webhooks[index < 16 ? index % 8 : 0].send({ type: 'large', index, padding: 'x'.repeat(200_000) }),
  );
  await pass(postern, SECOND);
  const ids = sent
    .map(({ eventId }): string => eventId)
    .toSorted()
    .toReversed();

  const first = await postern.get('/events/export?type=large&limit=200');
  expect(first.data.length).toBeLessThan(30);
  expect(first.nextCursor).toBe(first.data.at(-1).id);
  const before = await postern.calls('LEDGER');
  const events = (await exported('--type large')).lines.map((line) => JSON.parse(line));
  expect((await postern.calls('LEDGER')) - before).toBeLessThan(48);
  expect(events.map(({ id }) => id)).toEqual(ids);
  for (const { id, body } of events) expect(sent[JSON.parse(body).index].eventId).toBe(id);
  expect((await exported('--type large --limit 25')).lines.map((line) => JSON.parse(line).id)).toEqual(
    ids.slice(0, 25),
  );
});

test('an event that is erased but still listed is reported, and the rest go on', async () => {
  const { deliver } = await relay(postern);
  const [kept, erased] = [await deliver({ type: 'brief', n: 1 }), await deliver({ type: 'brief', n: 2 })];
  await pass(postern, SECOND);
  await postern.fault('LOG', 'fail', { method: 'batch' });
  await postern.delete(`/events/${erased.id}`);
  const { lines, err } = await exported('--type brief');
  await postern.heal();
  expect(lines.map((line) => JSON.parse(line).id)).toEqual([kept.id]);
  expect(err).toContain(`${erased.id} expired or was erased before it could be read.`);
});
