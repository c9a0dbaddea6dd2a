// Ways in which a secret, or an erased event, could come back out.
import { expect, test } from 'vitest';
import { startReceiver, usePostern } from '../support/index.ts';
import { DAY, download, pass, relay } from '../support/scenario.ts';

const postern = usePostern();
const SECRET = 'never-to-be-seen';

test.each([
  { provider: 'static-secret', header: 'Idempotency-Key' },
  { provider: 'static-secret', header: 'Content-Type' },
  { provider: 'microsoft-graph' },
])('a test does not show a secret that %o puts into the request', async (verification) => {
  const filter = { conditions: [{ path: 'payload.a', op: 'eq', value: 1 }] };
  const keyed = verification.header ? {} : { dedup: { key: '{{payload.value[0].clientState}}' } };
  const { webhook, events, calls } = await relay(postern, {
    webhook: { ...keyed, verification: { ...verification, secret: SECRET } },
    destination: { filter },
  });
  const results = [];
  for (const relaySignature of [false, true]) {
    results.push(
      await postern.post(`/webhooks/${webhook.id}/test`, { payload: { value: [{ id: 1 }] }, relaySignature }),
    );
  }
  expect(results.map(({ response }) => response.status < 300)).toEqual([true, true]);
  expect(JSON.stringify([results, await events(), await calls()])).not.toContain(SECRET);
});

test("a key in a destination's URL is write-only", async () => {
  const receiver = await startReceiver(({ url }) => ({ status: 200, body: `you called ${url}` }));
  const url = `${receiver.url}/in?tenant=acme-corporation&token=${SECRET}`;
  const { deliver, destination, change } = await relay(postern, { destination: { url } });
  expect(destination.url).toBe(url.replace(SECRET, '********'));
  await change({ url: destination.url, name: 'kept' });
  const [attempt] = (await deliver()).deliveries[0].attempts;

  expect(receiver.requests[0].url).toContain(SECRET);
  expect([attempt.url, attempt.responseBody]).toEqual([
    destination.url,
    'you called /in?tenant=acme-corporation&token=********',
  ]);
  expect((await change({ url: 'https://hooks.slack.com/services/T1/B2/abc' })).url).toBe(
    'https://hooks.slack.com/********',
  );
});

test('a key in a health URL is write-only too, and still reaches the probe', async () => {
  const health = await startReceiver();
  const healthUrl = `${health.url}/?code=${SECRET}`;
  const down = { recovery: { healthUrl }, healthThresholds: { degradedAfter: 1, downAfter: 1 } };
  const { deliver, destination, change } = await relay(postern, { answer: 500, destination: down });
  expect(destination.recovery.healthUrl).toBe(healthUrl.replace(SECRET, '********'));
  await change({ recovery: { ...destination.recovery, intervalSeconds: 1 } });
  await deliver();
  expect((await health.waitFor(1))[0].url).toContain(SECRET);
  await postern.delete(`/destinations/${destination.id}?force=true`);
});

test('a masked fallback keeps its own key when another is removed, unless they look alike', async () => {
  const spare = await startReceiver();
  const fallbackUrls = ['/a?token=first', '/b?token=second', '/a?token=third'].map((path) => spare.url + path);
  const { deliver, destination, change } = await relay(postern, { answer: 500, destination: { fallbackUrls } });
  await expect(change({ fallbackUrls: destination.fallbackUrls.slice(1) })).rejects.toThrow('is masked');
  await change({ fallbackUrls: [destination.fallbackUrls[1]] });
  await deliver();
  expect(spare.requests.map(({ url }) => url)).toEqual(['/b?token=second']);
});

test("gateways' keys are masked, and headers that name a user are not relayed", async () => {
  const { deliver, receiver } = await relay(postern);
  const headers = {
    'ocp-apim-subscription-key': SECRET,
    'x-functions-key': SECRET,
    'remote-user': 'root',
    'x-auth-request-user': 'root',
  };
  expect(JSON.stringify(await deliver({}, headers))).not.toContain(SECRET);
  expect(Object.keys(headers).filter((name) => name in receiver.requests[0].headers)).toEqual([]);
});

test('the repeat of an erased event is dropped without its body', async () => {
  const { deliver, send: post, calls, receiver } = await relay(postern);
  const [body, headers] = [{ email: 'erased@example.com' }, { 'idempotency-key': 'one' }];
  await postern.delete(`/events/${(await deliver(body, headers)).id}`);
  expect((await post(body, headers)).body.status).toBe('deduplicated');
  expect((await download(postern, `/calls/${(await calls())[0].id}/body`)).status).toBe(404);
  expect(receiver.requests).toHaveLength(1);
});

test("a filter's reason, which quotes the event, expires with it", async () => {
  const filter = { conditions: [{ path: 'payload.email', op: 'eq', value: 'other' }] };
  const { deliver, destination } = await relay(postern, { destination: { filter } });
  expect((await deliver({ email: 'private@example.com' })).reason).toContain('private@');
  await pass(postern, 32 * DAY, 16 * DAY);
  const [listed] = (await postern.get(`/deliveries?destinationId=${destination.id}`)).data;
  expect(listed.reason).toBe('payload.email eq "other": …');
  expect(await postern.get(`/deliveries/${listed.id}`)).toMatchObject({ cause: 'filtered', reason: null });
  expect(JSON.stringify(await postern.d1('LOG', 'SELECT * FROM event_index'))).not.toContain('private@');
});

test("a credential's token URL, which is shown, takes no key", async () => {
  const auth = {
    type: 'oauth2',
    tokenUrl: `https://example.com/token?api_key=${SECRET}`,
    clientId: 'id',
    clientSecret: 'made-up',
  };
  const { body } = await postern.api('POST', '/credentials', {
    name: 'crm',
    settings: { type: 'http', origin: 'https://example.com', auth },
  });
  expect(body.error.message).toBe('settings.auth.tokenUrl: must not hold a key, since it is shown');
});
