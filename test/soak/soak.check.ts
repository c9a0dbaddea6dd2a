// The built server under load, killed again and again, with a receiver that is slow and often fails.
import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { SECRET } from '../bench/sender.ts';
import { parseCount } from '../support/count-option.ts';
import { startReceiver, startServe, until } from '../support/index.ts';
import { MINUTE, times } from '../support/scenario.ts';
import { eventMaker } from './payloads.ts';

const KILLS = parseCount(process.env.SOAK_KILLS ?? '20');
const EVENTS = parseCount(process.env.SOAK_EVENTS ?? `${KILLS * 500}`);
const SENDERS = 32;

/** Out of every hundred attempts. */
const FAILURES = [...Array(6).fill(500), ...Array(2).fill('reset'), 429, 404];
const HANGS_EVERY = 500;
const latencyMs = () => 100 + Math.random() * 600;

/** Bodies are compared by hash, so that a long soak does not hold them all. */
const hashOf = (body: string | Buffer) => createHash('sha256').update(body).digest('base64');

async function startUnreliableReceiver() {
  /** For each body that it took, the delivery id of each time that it did. */
  const taken = new Map<string, string[]>();
  const seen = { attempts: 0 };
  const receiver = await startReceiver(async ({ headers, body }) => {
    receiver.requests.length = 0;
    const failure = ++seen.attempts % HANGS_EVERY === 0 ? 'hang' : FAILURES[Math.floor(Math.random() * 100)];
    await sleep(latencyMs());
    if (failure) return failure;
    const hash = hashOf(body);
    taken.set(hash, [...(taken.get(hash) ?? []), String(headers['webhook-id'])]);
    return 200;
  });
  return { url: receiver.url, taken, seen };
}

/** Counts what the ledger holds, event by event. An attempt that a kill interrupted has no result, and is in no chart. */
async function countStored(serve, webhookId: string) {
  const stored = { events: 0, delivered: 0, attempts: 0, failedAttempts: 0, interrupted: 0 };
  for (let cursor = ''; cursor !== null;) {
    const page = await serve.get(`/events/export?webhookId=${webhookId}&limit=200${cursor && `&cursor=${cursor}`}`);
    stored.events += page.data.length;
    for (const { status, attempts } of page.data.flatMap(({ deliveries }) => deliveries)) {
      const ended = attempts.filter(({ error }) => !error?.startsWith('result unknown'));
      stored.delivered += Number(status === 'delivered');
      stored.attempts += ended.length;
      stored.failedAttempts += ended.filter(({ statusCode }) => statusCode !== 200).length;
      stored.interrupted += attempts.length - ended.length;
    }
    cursor = page.nextCursor;
  }
  return stored;
}

test(`${EVENTS} events through ${KILLS} kill -9s`, { timeout: (20 + KILLS + EVENTS / 2000) * MINUTE }, async () => {
  const nextEvent = eventMaker(process.env.SOAK_PAYLOADS);
  const { url, taken, seen } = await startUnreliableReceiver();
  let serve = await startServe();
  const { token, id } = await serve.post('/webhooks', {
    name: 'soak',
    verification: { provider: 'github', secret: SECRET },
    dedup: { windowSeconds: 3600 },
    destinations: [
      { url, timeoutSeconds: 2, retry: { delaySeconds: 1, maxRetries: 20 }, circuit: { cooldownSeconds: 1 } },
    ],
  });

  const accepted: string[] = [];
  let started = 0;
  let resent = 0;
  let kills = 0;
  /** The kills are spread over the events. Senders stay within one share of the next kill, so each comes under load. */
  const eventsBefore = (kill: number) => (kill * EVENTS) / (KILLS + 1);
  /** As a provider does, it sends the same call again until it gets a 200. */
  async function sender() {
    for (let number; (number = ++started) <= EVENTS;) {
      await until(() => number <= Math.ceil(eventsBefore(kills + 2)), 5 * MINUTE);
      const { headers, body } = await nextEvent();
      const post = () =>
        fetch(`${serve.url}/api/in/${token}`, { method: 'POST', headers, body })
          .then(async (response) => (await response.text(), response.ok))
          .catch(() => false);
      if (!(await post())) {
        resent += 1;
        await until(post, 2 * MINUTE);
      }
      accepted.push(hashOf(body));
    }
  }
  async function killer() {
    for (; kills < KILLS; kills++) {
      await until(() => accepted.length >= eventsBefore(kills + 1), 5 * MINUTE);
      await sleep(Math.random() * 300);
      await serve.kill9();
      serve = await startServe({ dataDir: serve.dataDir });
    }
  }
  const startedAt = Date.now();
  await Promise.all([times(SENDERS, sender), killer()]);
  const sentAt = Date.now();

  const listed = async (status: string) => (await serve.get(`/events?webhookId=${id}&status=${status}&limit=1`)).data;
  const isDrained = async () => (await sleep(1000), (await listed('pending')).length === 0);
  await until(isDrained, (15 + EVENTS / 4000) * MINUTE);
  const drainedAt = Date.now();
  const { events, interrupted, ...stored } = await countStored(serve, id);
  const deliveries = [...taken.values()];
  const lost = accepted.filter((hash) => !taken.has(hash));
  const repeated = deliveries.filter((ids) => ids.length > 1);
  console.table({
    accepted: accepted.length,
    'sent again by the sender': resent,
    'attempts that reached the receiver': seen.attempts,
    'attempts that a kill interrupted': interrupted,
    lost: lost.length,
    'taken more than once': repeated.length,
    'seconds for each kill': Math.round((sentAt - startedAt) / KILLS / 100) / 10,
    'seconds to drain afterwards': Math.round((drainedAt - sentAt) / 1000),
  });

  expect(accepted).toHaveLength(EVENTS);
  expect(lost).toEqual([]);
  expect(taken.size).toBe(EVENTS);
  // A repeat comes under the id of the first, so the receiver can tell.
  expect(repeated.filter((ids) => new Set(ids).size > 1)).toEqual([]);
  expect(await listed('failed')).toEqual([]);
  expect([events, stored.delivered]).toEqual([EVENTS, EVENTS]);
  // Every request that the receiver saw is on record.
  expect(stored.attempts + interrupted).toBeGreaterThanOrEqual(seen.attempts);

  const counts = { ...stored, accepted: EVENTS, deadLettered: 0, refused: 0 };
  for (const query of [`webhookId=${id}`, '']) {
    const total = async () => (await serve.get(`/stats?${query}`)).total;
    await expect.poll(total, { timeout: MINUTE, interval: 1000 }).toMatchObject(counts);
  }
});
