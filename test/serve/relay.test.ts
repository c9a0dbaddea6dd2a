// The main job, end to end, on the built server with real clocks.
import { createRequire } from 'node:module';
import { sign, verify } from '@octokit/webhooks-methods';
import { Webhook } from 'standardwebhooks';
import { expect, test } from 'vitest';
import { startReceiver, startServe, until } from '../support/index.ts';

const SECRET = 'a made-up secret';

async function createWebhook(serve, destination) {
  const verification = { provider: 'github', secret: SECRET };
  return serve.post('/webhooks', { name: 'github', verification, destinations: [destination] });
}

/** Resolves to the event's id. */
async function send(url, type, body) {
  const headers = {
    'Content-Type': 'application/json',
    'X-GitHub-Event': type,
    'X-GitHub-Delivery': crypto.randomUUID(),
    'X-Hub-Signature-256': await sign(SECRET, body),
  };
  const response = await fetch(url, { method: 'POST', headers, body });
  const answer = await response.json();
  expect([response.status, answer.status]).toEqual([200, 'accepted']);
  return answer.eventId;
}

const inParallel = (count, work) => Promise.all(Array.from({ length: count }, work));

test("all of GitHub's example payloads arrive byte for byte at a receiver that fails a third of the attempts", async () => {
  const payloads = createRequire(import.meta.url)('@octokit/webhooks-examples').flatMap(({ name, examples }) =>
    examples.map((example) => ({ type: name, body: JSON.stringify(example, null, 2) })),
  );
  expect(payloads).toHaveLength(329);

  const taken = new Map();
  const receiver = await startReceiver((request, index) => {
    if (index % 3 === 0) return 500;
    taken.set(request.headers['postern-event-id'], request);
    return 200;
  });
  const serve = await startServe();
  const webhook = await createWebhook(serve, {
    url: receiver.url,
    retry: { strategy: 'linear', delaySeconds: 1 },
    // Failures can settle in a row, whatever the order of arrival, and open the circuit.
    circuit: { cooldownSeconds: 1 },
  });

  const sent = new Map();
  await inParallel(8, async () => {
    for (let payload; (payload = payloads.pop());)
      sent.set(await send(webhook.url, payload.type, payload.body), payload);
  });
  expect(sent.size).toBe(329);
  await until(() => taken.size === sent.size, 50_000);

  const judge = new Webhook(webhook.destinations[0].signingSecret);
  for (const { body, text, headers } of receiver.requests) {
    const original = sent.get(headers['postern-event-id']);
    expect(body.equals(Buffer.from(original.body))).toBe(true);
    expect(headers).toMatchObject({ 'content-type': 'application/json', 'x-github-event': original.type });
    expect(() => judge.verify(body, headers)).not.toThrow();
    expect(await verify(SECRET, text, headers['x-hub-signature-256'])).toBe(true);
  }
  expect(receiver.requests.length).toBeGreaterThanOrEqual(329 * 1.5);
  await until(async () => (await serve.get('/events?status=pending')).data.length === 0);
  expect((await serve.get('/events?status=failed')).data).toEqual([]);
});

test('after kill -9 in mid-stream and a restart, every event that got a 200 arrives', { timeout: 90_000 }, async () => {
  const timeoutSeconds = 2;
  // So that the kill finds deliveries that are done, in flight and waiting for a retry.
  const answers = [200, 'hang', 200, 500];
  const taken = new Set();
  const answering = (choose) => (request, index) => {
    const answer = choose(index);
    if (answer === 200) taken.add(request.headers['postern-event-id']);
    return answer;
  };
  const receiver = await startReceiver(answering((index) => answers[index % answers.length]));
  const first = await startServe();
  const webhook = await createWebhook(first, {
    url: receiver.url,
    timeoutSeconds,
    retry: { strategy: 'linear', delaySeconds: 1 },
    circuit: { enabled: false },
  });

  const accepted = [];
  let killed: Promise<unknown> | undefined;
  await inParallel(8, async () => {
    while (!killed) {
      try {
        accepted.push(await send(webhook.url, 'push', JSON.stringify({ after: crypto.randomUUID() })));
      } catch (error) {
        if (!killed) throw error;
      }
      if (accepted.length >= 150) killed ??= first.kill9();
    }
  });
  await killed;
  const missing = () => accepted.filter((id) => !taken.has(id));
  expect(missing()).not.toEqual([]);

  receiver.answer(answering(() => 200));
  const second = await startServe({ dataDir: first.dataDir });
  // Nothing calls the server: it has to resume by itself, within the attempt timeout plus 30 s.
  await until(() => missing().length === 0, (timeoutSeconds + 30) * 1000);

  for (const id of accepted) await until(async () => (await second.get(`/events/${id}`)).status === 'delivered');
  const deliveryIds = new Set(receiver.requests.map(({ headers }) => headers['webhook-id']));
  expect(deliveryIds.size).toBe(new Set(receiver.requests.map(({ headers }) => headers['postern-event-id'])).size);
});
