import { until } from '../../support/until.ts';
import { type Defer, msOf, type Scenario, type Settings } from '../compare.ts';
import { addWebhookWithHistory } from '../history.ts';
import { sendMany } from '../sender.ts';
import { emptyFolder, type Postern, startServeCommand } from '../servers.ts';
import { PATIENCE_MS, startTarget } from '../target.ts';

const ORDERED_EVENTS = 100;

async function untilJobMoves(postern: Postern, id: string, stoppedAt: number) {
  const read = () => postern.get(`/bulk-jobs/${id}`);
  const { applied, finishedAt } = await read();
  if (!finishedAt) return until(() => read().then((job) => job.applied > applied || job.finishedAt), PATIENCE_MS);
  if (Date.parse(finishedAt) < stoppedAt) throw new Error('The bulk job ended before the stop. Give more --events.');
}

const round = (stop: 'stop' | 'kill9') => async (settings: Settings, defer: Defer) => {
  const dataDir = emptyFolder(defer);
  const [target, replayTarget] = [
    await startTarget(defer, settings.latency),
    await startTarget(defer, settings.latency),
  ];
  const before = await startServeCommand(defer, dataDir);
  const replayed = await addWebhookWithHistory(before, replayTarget, settings);
  const ordered = await before.addWebhook({ url: target.url, orderingKey: 'one key', paused: true });
  await sendMany(ordered.url, ORDERED_EVENTS, settings.connections);
  await ordered.setPaused(false);
  await until(target.eventCount);
  const job = await replayed.replayAll();

  await before[stop]();
  const [stoppedAt, { requestCount }] = [Date.now(), target];
  const after = await startServeCommand(defer, dataDir);
  const startMs = Date.now() - stoppedAt;
  const [orderedMs, bulkMs] = await Promise.all([
    msOf(() => until(() => target.requestCount > requestCount, PATIENCE_MS)),
    msOf(() => untilJobMoves(after, job.id, stoppedAt)),
  ]);
  return { 'ms to start': startMs, 'then ms to an ordering key': orderedMs, 'then ms to a bulk job': bulkMs };
};

export const restart: Scenario = {
  about: 'how soon work goes on after `postern serve` was stopped in the middle of it',
  baseline: { name: 'Ctrl-C', round: round('stop') },
  subject: { name: 'kill -9', round: round('kill9') },
  mostRounds: 3,
};
