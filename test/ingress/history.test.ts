import { expect, test } from 'vitest';
import { usePostern } from '../support/index.ts';
import { download, pass, relay, SECOND, send } from '../support/scenario.ts';

const postern = usePostern();

test('every kind of call can be looked up with our reply, newest first and in pages', async () => {
  const { webhook, calls } = await relay(postern, { webhook: { ipAllowlist: ['192.0.2.0/24'], maxBodyBytes: 100 } });
  const ours = { 'x-test-ip': '192.0.2.7' };
  const answers = [
    await send(`${webhook.url}?user=a%20b`, { id: 1 }, { ...ours, 'x-shop': 'one' }),
    await send(`${webhook.url}?user=a%20b`, { id: 1 }, ours),
    await send(webhook.url, null, ours, 'GET'),
    await send(webhook.url, 'from outside', { 'x-test-ip': '198.51.100.1' }),
    await send(webhook.url, 'x'.repeat(101), ours),
  ];
  const history = (await calls()).toReversed();
  expect(history.map(({ outcome }) => outcome)).toEqual(['accepted', 'deduplicated', 'get', 'refused', 'refused']);
  expect(history.map(({ reply }) => reply)).toEqual(
    answers.map(({ status, text }) => ({ status, contentType: 'application/json', body: text })),
  );
  expect(await postern.get(`/calls/${history[0].id}`)).toMatchObject({
    method: 'POST',
    clientIp: '192.0.2.7',
    query: 'user=a%20b',
    headers: { 'x-shop': 'one' },
    eventId: answers[0].eventId,
  });
  expect(history[3].requestId).toBe(answers[3].body.error.requestId);
  expect(String((await download(postern, `/calls/${history[3].id}/body`)).bytes)).toBe('from outside');

  const first = await postern.get(`/webhooks/${webhook.id}/calls?limit=3`);
  const second = await postern.get(`/webhooks/${webhook.id}/calls?limit=3&cursor=${first.nextCursor}`);
  expect([[...first.data, ...second.data].toReversed(), second.nextCursor]).toEqual([history, null]);
});

test("a sender's token and a target's cookie are in no history, log or store", async () => {
  const { webhook, calls, event } = await relay(postern, {
    answer: { status: 200, headers: { 'set-cookie': 'a=MARKER' } },
  });
  const credentials = { authorization: 'Bearer MARKER', cookie: 'MARKER', 'x-telegram-bot-api-secret-token': 'MARKER' };
  const { eventId } = await send(`${webhook.url}?access_token=MARKER&a=1`, {}, credentials);
  await send(webhook.url, null, credentials, 'GET');
  await pass(postern, SECOND);
  const read = await event(eventId);
  expect(read).toMatchObject({ query: 'access_token=********&a=1', headers: { authorization: '********' } });
  const everything = [
    read,
    await Promise.all((await calls()).map(({ id }) => postern.get(`/calls/${id}`))),
    await postern.ledgerSql('SELECT * FROM arrivals'),
    await postern.ledgerSql('SELECT * FROM deliveries'),
    await postern.ledgerSql('SELECT * FROM attempts'),
    await postern.d1('LOG', 'SELECT * FROM event_index'),
    postern.logs,
  ];
  expect(JSON.stringify(everything)).not.toContain('MARKER');
});

test('with verification off, a sender known by its headers still gets its handshake and the reply that it needs', async () => {
  const { send: post, events } = await relay(postern);
  const slack = { 'x-slack-signature': 'v0=00', 'x-slack-request-timestamp': '1' };
  expect((await post({ type: 'url_verification', challenge: 'abc' }, slack)).text).toContain('abc');
  const twilio = { 'x-twilio-signature': 'abc', 'content-type': 'application/x-www-form-urlencoded' };
  expect((await post('Body=hello', twilio)).text).toContain('<Response');
  expect(await events()).toHaveLength(1);
});
