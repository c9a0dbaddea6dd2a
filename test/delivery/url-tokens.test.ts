import { expect, test } from 'vitest';
import { MASK } from '../../core/secrets/mask.ts';
import { commandsOn, fileWith } from '../cli/command.ts';
import { startPostern, startReceiver } from '../support/index.ts';
import { NO_OUTAGE_HANDLING, relay, send, times } from '../support/scenario.ts';

const TOKEN = 'madeup9QmZ2vB7nR4tk3Jx';
const ORDER_ID = '0b9c7a52-1111-4222-8333-abcdefabcdef';
const echoing = ({ url }) => ({ status: 404, body: `Cannot POST ${url}` });

const everythingStored = async (postern) =>
  JSON.stringify([
    await postern.d1('DB', 'SELECT * FROM destinations'),
    await postern.d1('LOG', 'SELECT * FROM event_index'),
    ...(await Promise.all(
      ['state', 'deliveries', 'attempts'].map((name) => postern.ledgerSql(`SELECT * FROM ${name}`)),
    )),
  ]);

test("a token in a URL's path is sent, and neither shown nor stored, while an event's id still shows", async () => {
  const postern = await startPostern();
  const { receiver, change, deliver, state } = await relay(postern, { answer: echoing });
  const { url } = await change({ url: `${receiver.url}/in/${TOKEN}/{{payload.id}}` });
  expect(url).toBe(`${receiver.url}/in/${MASK}/{{payload.id}}`);
  await change({ url, name: 'sent back masked' });

  const event = await deliver({ id: ORDER_ID });
  await postern.cron();
  expect(receiver.requests[0].url).toBe(`/in/${TOKEN}/${ORDER_ID}`);
  expect((await postern.get(`/events/${event.id}`)).deliveries[0].attempts[0]).toMatchObject({
    url: `${receiver.url}/in/${MASK}/${ORDER_ID}`,
    responseBody: `Cannot POST /in/${MASK}/${ORDER_ID}`,
  });
  expect(JSON.stringify([event, await state()]) + (await everythingStored(postern))).not.toContain(TOKEN);
});

test('a token that an earlier version stored in the clear is removed from settings and from every attempt', async () => {
  const postern = await startPostern();
  const receiver = await startReceiver(echoing);
  const destination = { url: `${receiver.url}/in/${TOKEN}`, retry: { maxRetries: 0 }, ...NO_OUTAGE_HANDLING };
  await postern.post('/webhooks', { name: 'without destinations' });
  const webhook = await postern.post('/webhooks', { name: 'orders', destinations: Array(25).fill(destination) });
  const [{ eventId }] = await times(21, (index) => send(webhook.url, { index }));
  await receiver.waitFor(525);
  await postern.idle();
  const [delivery] = (await postern.get(`/events/${eventId}`)).deliveries;
  await postern.post(`/deliveries/${delivery.id}/redeliver`);
  await postern.idle();
  const before = await postern.get(`/deliveries/${delivery.id}`);

  const unmask = (table, column) => `UPDATE ${table} SET ${column} = replace(${column}, '/in/${MASK}', '/in/${TOKEN}')`;
  await postern.d1('DB', unmask('destinations', 'settings'));
  await postern.ledgerSql(unmask('deliveries', 'firstAttempt'));
  await postern.ledgerSql(unmask('attempts', 'record'));
  await postern.patch(`/webhooks/${webhook.id}`, { name: 'published again' });
  expect(await everythingStored(postern)).toContain(TOKEN);
  expect(JSON.stringify(await postern.get('/webhooks'))).not.toContain(TOKEN);

  await postern.cron();
  expect((await everythingStored(postern)).includes(TOKEN)).toBe(false);
  expect((await postern.get(`/deliveries/${delivery.id}`)).attempts).toEqual(before.attempts);
  await postern.post(`/deliveries/${delivery.id}/redeliver`);
  await postern.idle();
  expect(receiver.requests.at(-1).url).toBe(`/in/${TOKEN}`);
});

test('a settings file has a variable for a token, and tells apart URLs that differ only in theirs', async () => {
  const postern = await startPostern();
  const destinations = ['a', 'b'].map((letter) => ({ url: `http://127.0.0.1:9/in/${letter}${TOKEN}` }));
  await postern.post('/webhooks', { name: 'orders', destinations });
  const run = commandsOn(postern);
  const { out } = await run('export');
  expect(out).toMatch(/url: http:\/\/127\.0\.0\.1:9\/in\/\$\{\w+_URL_TOKEN\}\n/);

  const reordered = JSON.stringify({
    webhooks: [{ name: 'orders', destinations: destinations.toReversed() }],
  });
  for (const text of [out, reordered]) {
    const planned = await run('apply --dry-run --json', fileWith('postern.yaml', text));
    expect(planned.code, `It printed: ${planned.err}`).toBe(0);
    expect(JSON.parse(planned.out).changes).toEqual([]);
  }
});

test("a token in a Pipedream host is neither shown nor stored, not even as the destination's name", async () => {
  const postern = await startPostern();
  const run = commandsOn(postern);
  const url = 'https://eomadeuptoken.m.pipedream.net';
  const shown = { name: 'm.pipedream.net', url: `https://${MASK}.m.pipedream.net` };
  const { destinations } = await postern.post('/webhooks', { name: 'orders', destinations: [{ url }] });
  const path = `/destinations/${destinations[0].id}`;
  expect(await postern.patch(path, { url: shown.url, timeoutSeconds: 7 })).toMatchObject(shown);
  // The harness resolves no such name, so nothing is sent.
  expect((await postern.post(`${path}/test`)).deliveries[0].attempts).toMatchObject([
    { error: expect.stringContaining(`${MASK}.m.pipedream.net does not resolve`) },
  ]);
  const { out } = await run('export');
  expect((await run('apply --exit-code', fileWith('postern.yaml', out))).code).toBe(0);
  expect(out + (await everythingStored(postern))).not.toContain('eomadeuptoken');

  const asBefore = `json_set(settings, '$.url', '${url}', '$.name', 'eomadeuptoken.m.pipedream.net')`;
  await postern.d1('DB', `UPDATE destinations SET settings = ${asBefore}`);
  await postern.cron();
  expect(await postern.get(path)).toMatchObject(shown);
});
