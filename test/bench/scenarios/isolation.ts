import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../../support/until.ts';
import { type Defer, percentile, type Scenario, type Settings } from '../compare.ts';
import { send, sendMany, sendPaced } from '../sender.ts';
import { type Postern, startPostern } from '../servers.ts';
import { startTarget } from '../target.ts';

const NEIGHBOURS = 6;
const NEIGHBOUR_BACKLOG = 30;
const NEIGHBOUR_GAP_MS = 1000;
const SAMPLES_PER_SECOND = 20;
const WARM_UP_EVENTS = 300;

// With the circuit off, failing targets keep getting attempts, which is the harder case.
const keepTrying = {
  retry: { strategy: 'linear', delaySeconds: 1, jitter: 0 },
  circuit: { enabled: false },
};

/** A webhook whose target never answers. It starts with a backlog, and gets new events until the round ends. */
async function addHangingNeighbour(postern: Postern, defer: Defer) {
  const target = await startTarget(defer, 0);
  target.answer = () => 'hang';
  const webhook = await postern.addWebhook({ url: target.url, timeoutSeconds: 5, paused: true, ...keepTrying });
  await sendMany(webhook.url, NEIGHBOUR_BACKLOG, 1);
  await webhook.setPaused(false);

  let isOver = false;
  const traffic = (async () => {
    while (!isOver) await Promise.all([send(webhook.url), sleep(NEIGHBOUR_GAP_MS)]);
  })();
  defer(() => {
    isOver = true;
    return traffic;
  });
  await until(target.eventCount);
}

const p95Since = (starts: number[], ends: number[]) =>
  percentile(
    ends.map((end, index) => end - starts[index]),
    95,
  );

const round =
  (neighbours: number) =>
  async ({ samples, connections, rateLatency }: Settings, defer: Defer) => {
    const target = await startTarget(defer, rateLatency);
    const postern = await startPostern(defer);
    // Recovery would bring the retries forward as soon as one succeeds.
    const healthy = await postern.addWebhook({ url: target.url, ...keepTrying, recovery: { enabled: false } });
    await target.timesOf(await sendMany(healthy.url, WARM_UP_EVENTS, connections));
    await Promise.all(Array.from({ length: neighbours }, () => addHangingNeighbour(postern, defer)));

    async function timeRetries(count: number) {
      target.answer = (attempt) => (attempt === 1 ? 500 : 200);
      const retried = await sendPaced(healthy.url, count, SAMPLES_PER_SECOND);
      const ms = p95Since(await target.timesOf(retried, 1), await target.timesOf(retried, 2));
      target.answer = () => 200;
      return ms;
    }

    // Until an attempt has been out for a while, nothing tells a target that hangs from a healthy one.
    const earlyRetry = await timeRetries(SAMPLES_PER_SECOND);

    const live = await sendPaced(healthy.url, samples, SAMPLES_PER_SECOND);
    const firstAttempt = p95Since(
      live.map(({ sentAt }) => sentAt),
      await target.timesOf(live),
    );

    const retry = await timeRetries(samples);

    await healthy.setPaused(true);
    const held = await sendMany(healthy.url, samples, connections);
    const resumedAt = performance.now();
    await healthy.setPaused(false);
    const backlog = percentile(await target.timesOf(held), 95) - resumedAt;

    return {
      'retry ms, in the first second': earlyRetry,
      'first attempt ms': firstAttempt,
      'retry ms': retry,
      'backlog ms': backlog,
    };
  };

export const isolation: Scenario = {
  about: `a healthy webhook's 95th percentiles, alone and beside ${NEIGHBOURS} webhooks whose targets hang`,
  baseline: { name: 'quiet', round: round(0) },
  subject: { name: 'beside hanging', round: round(NEIGHBOURS) },
};
