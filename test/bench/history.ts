import { until } from '../support/until.ts';
import type { Settings } from './compare.ts';
import { FULL_SPEED } from './rate.ts';
import { sendMany } from './sender.ts';
import type { Postern } from './servers.ts';
import { PATIENCE_MS, type Target } from './target.ts';

/** A webhook with `--events` delivered events, all of them in the log. The target answers those at once. */
export async function addWebhookWithHistory(postern: Postern, target: Target, { events, connections }: Settings) {
  const { latencyMs } = target;
  target.latencyMs = 0;
  const webhook = await postern.addWebhook({ url: target.url, ...FULL_SPEED });
  const sent = await sendMany(webhook.url, events, connections);
  await target.timesOf(sent);
  target.latencyMs = latencyMs;

  const replay = { action: 'replay', filter: { webhookId: webhook.id, status: 'delivered' } };
  await until(async () => (await postern.post('/bulk-jobs/count', replay)).count === events, PATIENCE_MS);
  return { ...webhook, sent, replayAll: () => postern.post('/bulk-jobs', replay) };
}
