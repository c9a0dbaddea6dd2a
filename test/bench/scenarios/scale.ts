// Whether a large installation is as quick as a small one. Each is filled once, and every round runs on a copy.
import { cpSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import pMap from 'p-map';
import { until } from '../../support/until.ts';
import { type Defer, medianMsOf, type Scenario, type Settings, withEnds } from '../compare.ts';
import { FULL_SPEED, measureRate } from '../rate.ts';
import { sendMany } from '../sender.ts';
import { emptyFolder, type Postern, startPostern } from '../servers.ts';
import { startTarget } from '../target.ts';

const READS = 41;
const EVENTS_AT_A_TIME = 10_000;
/** A ledger's last alarm rings 20 s after its work. Left in the copy, these would wake every ledger in every round. */
const UNTIL_AT_REST_MS = 30_000;

const getAll = (postern: Postern, paths: string[]) => Promise.all(paths.map((path) => postern.get(path)));

/** What the dashboard asks for to draw each screen. */
const SCREENS = {
  async 'event list ms'(postern: Postern) {
    const [events, newest] = await getAll(postern, ['/events?limit=50', '/webhook-names?limit=50']);
    const unnamed = new Set(events.data.map(({ webhookId }) => webhookId));
    for (const { id } of newest.data) unnamed.delete(id);
    if (unnamed.size > 0) await postern.get(`/webhook-names?id=${[...unnamed].join()}`);
  },
  'overview ms': (postern: Postern) =>
    getAll(postern, [
      '/webhooks?limit=20',
      '/webhooks?troubled=true',
      '/stats',
      '/events?status=signature_invalid',
      '/runs?status=failed',
    ]),
};

const settled = (postern: Postern) =>
  until(async () => (await postern.get('/events?status=pending&limit=1')).data.length === 0, 60_000);

function fill(webhookCount: number, events: number, connections: number) {
  const dataDir = emptyFolder((remove) => process.on('exit', remove));
  return withEnds(async (defer) => {
    const [target, postern] = [await startTarget(defer, 0), await startPostern(defer, { dataDir })];
    const made = await pMap(
      Array.from({ length: webhookCount }),
      () => postern.addWebhook({ url: target.url, ...FULL_SPEED }),
      {
        concurrency: 8,
      },
    );
    const urls = made.map(({ url }) => url);
    for (let left = events; left > 0; left -= EVENTS_AT_A_TIME) {
      await target.timesOf(await sendMany(urls, Math.min(left, EVENTS_AT_A_TIME), connections));
    }
    await until(async () => (await postern.get('/stats')).total.delivered >= events, 60_000);
    await sleep(UNTIL_AT_REST_MS);
    return { dataDir, measured: made[0] };
  });
}

function installation(name: string, sizeOf: (events: number) => [webhooks: number, events: number]) {
  let filled: ReturnType<typeof fill> | undefined;
  async function round(settings: Settings, defer: Defer) {
    const { dataDir: original, measured } = await (filled ??= fill(...sizeOf(settings.events), settings.connections));
    const dataDir = emptyFolder(defer);
    cpSync(original, dataDir, { recursive: true });
    const [target, postern] = [await startTarget(defer, settings.rateLatency), await startPostern(defer, { dataDir })];
    await postern.patch(`/destinations/${measured.destinations[0].id}`, { url: target.url });
    await settled(postern);

    const screens = await pMap(
      Object.entries(SCREENS),
      async ([screen, draw]) => [screen, await medianMsOf(READS, () => draw(postern))],
      { concurrency: 1 },
    );
    const { rate } = await measureRate(`${postern.url}/api/in/${measured.token}`, target, settings);
    return { 'delivered/s': rate, ...Object.fromEntries(screens) };
  }
  return { name, round };
}

export const history: Scenario = {
  about: 'one webhook with a history of 4 and of 40 times --events',
  baseline: installation('short', (events) => [1, 4 * events]),
  subject: installation('long', (events) => [1, 40 * events]),
};

export const webhooks: Scenario = {
  about: 'one busy webhook among a fiftieth and a fifth as many webhooks as --events',
  baseline: installation('few', (events) => [Math.ceil(events / 50), events]),
  subject: installation('many', (events) => [Math.ceil(events / 5), events]),
};
