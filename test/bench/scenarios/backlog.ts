import type { Defer, Scenario, Settings } from '../compare.ts';
import { ratePerSecond } from '../rate.ts';
import { sendMany } from '../sender.ts';
import { startPostern } from '../servers.ts';
import { startTarget } from '../target.ts';
import { live } from './throughput.ts';

const BACKLOG = 10_000;

async function drain({ connections }: Settings, defer: Defer) {
  const target = await startTarget(defer);
  const webhook = await (await startPostern(defer)).addWebhook({ url: target.url, paused: true });
  const held = await sendMany(webhook.url, BACKLOG, connections);
  const startedAt = performance.now();
  await webhook.setPaused(false);
  return { 'delivered/s': ratePerSecond(await target.timesOf(held), startedAt) };
}

export const backlog: Scenario = {
  about: `a backlog of ${BACKLOG} draining through the queue, beside live traffic`,
  baseline: { name: 'live', round: live },
  subject: { name: 'backlog', round: drain },
};
