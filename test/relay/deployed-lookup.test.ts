// Deployed, names are looked up by DNS over HTTPS. Here a server on loopback stands in for Cloudflare's resolver.
import { expect, test } from 'vitest';
import { startPostern, startReceiver } from '../support/index.ts';
import { MINUTE, pass, SECOND, send } from '../support/scenario.ts';

const [SERVFAIL, NXDOMAIN, REFUSED] = [2, 3, 5];

/** `zone` has, by name and type, the records or the code of a failure. */
async function deployed(zone: Record<string, Record<string, string[] | number>>) {
  const resolver = await startReceiver(({ url }) => {
    const { name, type } = Object.fromEntries(new URLSearchParams(url.split('?')[1]));
    const records = zone[name] ? (zone[name][type] ?? []) : NXDOMAIN;
    const reply =
      typeof records === 'number'
        ? { Status: records }
        : { Status: 0, Answer: records.map((data) => ({ name, data })) };
    return { status: 200, body: JSON.stringify(reply) };
  });
  const postern = await startPostern({ env: { HARNESS_DNS_URL: resolver.url } });
  const create = (url: string) => postern.api('POST', '/webhooks', { name: 'orders', destinations: [{ url }] });
  const attemptsOf = async (eventId: string) => (await postern.get(`/events/${eventId}`)).deliveries[0].attempts;
  async function firstAttempt({ url }) {
    const { eventId } = await send(url);
    await postern.idle();
    return { eventId, ...(await attemptsOf(eventId))[0] };
  }
  return { postern, resolver, create, attemptsOf, firstAttempt };
}

async function targetByName() {
  const receiver = await startReceiver();
  return receiver.url.replace('127.0.0.1', 'localhost');
}

test('a private address behind a name or an alias is refused on save, and so is a bare address', async () => {
  const { create } = await deployed({
    'aliased.example.com': { A: ['elsewhere.example.com.', '10.0.0.1'], AAAA: ['elsewhere.example.com.'] },
    'six.example.com': { AAAA: ['fd00::1'] },
    'public.example.com': { A: ['elsewhere.example.com.', '93.184.216.34'] },
  });
  const answerFor = async (host: string) => JSON.stringify((await create(`https://${host}/`)).body);
  expect(await answerFor('aliased.example.com')).toContain('resolves to a private address');
  expect(await answerFor('six.example.com')).toContain('resolves to a private address');
  expect(await answerFor('93.184.216.34')).toContain('must have a host name');
  expect((await create('https://public.example.com/')).status).toBe(201);
});

test('a failed lookup is told apart from a name that does not exist', async () => {
  const { create, firstAttempt } = await deployed({
    'broken.example.com': { A: SERVFAIL, AAAA: SERVFAIL },
    'half.example.com': { A: REFUSED },
    'empty.example.com': {},
  });
  const errors = [];
  for (const name of ['broken', 'half', 'empty', 'unknown']) {
    errors.push((await firstAttempt((await create(`https://${name}.example.com/`)).body)).error);
  }
  expect(errors).toEqual([
    'looking up broken.example.com failed',
    'looking up half.example.com failed',
    'the name empty.example.com does not resolve',
    'the name unknown.example.com does not resolve',
  ]);
});

test('a target that was found before outlasts failing name servers, and a resolver that is down', async () => {
  const zone = { localhost: { A: ['127.0.0.1'], AAAA: SERVFAIL } };
  const { postern, resolver, create, firstAttempt } = await deployed(zone);
  const { body: webhook } = await create(await targetByName());
  expect((await firstAttempt(webhook)).statusCode).toBe(200);

  for (const fail of [() => (zone.localhost.A = SERVFAIL), () => resolver.answer({ status: 502, body: 'down' })]) {
    fail();
    await postern.advance(2 * MINUTE);
    const asked = resolver.requests.length;
    expect((await firstAttempt(webhook)).statusCode).toBe(200);
    expect(resolver.requests.length).toBeGreaterThan(asked);
  }
});

test('a delivery whose lookup failed is retried', async () => {
  const zone = { localhost: { A: ['127.0.0.1'] } };
  const { postern, create, firstAttempt, attemptsOf } = await deployed(zone);
  const { body: webhook } = await create(await targetByName());
  await postern.restart();
  zone.localhost.A = SERVFAIL;
  const { eventId } = await firstAttempt(webhook);
  zone.localhost.A = ['127.0.0.1'];
  await pass(postern, 6 * SECOND);
  expect(await attemptsOf(eventId)).toMatchObject([{ error: 'looking up localhost failed' }, { statusCode: 200 }]);
});
