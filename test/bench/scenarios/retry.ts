import { type Defer, median, percentile, type Scenario, type Settings } from '../compare.ts';
import { sendMany } from '../sender.ts';
import { startPostern } from '../servers.ts';
import { startTarget } from '../target.ts';

const DELAY_SECONDS = 5;
const FAIL_EVERY = 10;

async function round({ events, connections, latency }: Settings, defer: Defer) {
  const target = await startTarget(defer, latency);
  target.answer = (attempt) => (attempt === 1 && target.eventCount() % FAIL_EVERY === 1 ? 500 : 200);
  const postern = await startPostern(defer);
  const { url } = await postern.addWebhook({
    url: target.url,
    retry: { delaySeconds: DELAY_SECONDS, jitter: 0 },
    // Recovery would bring the retries forward.
    recovery: { enabled: false },
  });

  const sent = await sendMany(url, events, connections);
  const firstAttempts = await target.timesOf(sent);
  const failed = sent
    .map(({ id }, index) => ({ id, dueAt: firstAttempts[index] + latency + DELAY_SECONDS * 1000 }))
    .toSorted((a, b) => a.dueAt - b.dueAt)
    .filter((_, index) => index % FAIL_EVERY === 0);
  const lateness = (await target.timesOf(failed, 2)).map((time, index) => time - failed[index].dueAt);
  return { 'ms late, median': median(lateness), 'ms late, worst': percentile(lateness, 100) };
}

export const retry: Scenario = {
  about: `how late retries are behind a burst to a slow target, which fails one first attempt in ${FAIL_EVERY}`,
  subject: { name: 'Postern', round },
};
