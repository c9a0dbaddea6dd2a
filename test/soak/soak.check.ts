// The built server under load, killed again and again, with a receiver that cannot be relied on.
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { newEvent, SECRET } from '../bench/sender.ts';
import { startReceiver, startServe, until } from '../support/index.ts';
import { MINUTE, times } from '../support/scenario.ts';

const EVENTS = 50_000;
const KILLS = 20;
const SENDERS = 32;

/** Out of every hundred attempts. */
const FAILURES = [...Array(6).fill(500), ...Array(2).fill('reset'), 429, 404];
const HANGS_EVERY = 2000;

test(`${EVENTS} events through ${KILLS} kill -9s`, { timeout: 30 * MINUTE }, async () => {
  /** For each event that the receiver took, the delivery id of each time that it did. */
  const taken = new Map<string, string[]>();
  const receiver = await startReceiver(({ headers, text }, index) => {
    const failure = index % HANGS_EVERY === 0 ? 'hang' : FAILURES[Math.floor(Math.random() * 100)];
    if (failure) return failure;
    taken.set(text, [...(taken.get(text) ?? []), String(headers['webhook-id'])]);
    return 200;
  });
  let serve = await startServe();
  const { token, id } = await serve.post('/webhooks', {
    name: 'soak',
    verification: { provider: 'github', secret: SECRET },
    dedup: { windowSeconds: 3600 },
    destinations: [
      { url: receiver.url, timeoutSeconds: 2, retry: { delaySeconds: 1 }, circuit: { cooldownSeconds: 1 } },
    ],
  });

  const accepted: string[] = [];
  let started = 0;
  let resent = 0;
  /** As a provider does, it sends the same call again until it gets a 200. */
  async function sender() {
    while (started++ < EVENTS) {
      const { headers, body } = newEvent();
      const post = () =>
        fetch(`${serve.url}/api/in/${token}`, { method: 'POST', headers, body })
          .then(async (response) => (await response.text(), response.ok))
          .catch(() => false);
      if (!(await post())) {
        resent += 1;
        await until(post, 2 * MINUTE);
      }
      accepted.push(body);
    }
  }
  async function killer() {
    for (let kill = 1; kill <= KILLS; kill++) {
      await until(() => accepted.length >= (kill * EVENTS) / (KILLS + 1), 5 * MINUTE);
      await sleep(Math.random() * 300);
      await serve.kill9();
      serve = await startServe({ dataDir: serve.dataDir });
    }
  }
  await Promise.all([times(SENDERS, sender), killer()]);

  const listed = async (status: string) => (await serve.get(`/events?webhookId=${id}&status=${status}&limit=1`)).data;
  await until(async () => (await sleep(1000), (await listed('pending')).length === 0), 15 * MINUTE);
  const deliveries = [...taken.values()];
  console.table({
    accepted: accepted.length,
    'sent again by the sender': resent,
    attempts: receiver.requests.length,
    lost: accepted.filter((body) => !taken.has(body)).length,
    'taken more than once': deliveries.filter((ids) => ids.length > 1).length,
  });

  expect(accepted).toHaveLength(EVENTS);
  expect(accepted.filter((body) => !taken.has(body))).toEqual([]);
  expect(taken.size).toBe(EVENTS);
  // A repeat comes under the id of the first, so the receiver can tell.
  expect(deliveries.filter((ids) => new Set(ids).size > 1)).toEqual([]);
  expect(await listed('failed')).toEqual([]);
});
