// Billed rows. Time is simulated by workers/counting.ts.
import { setTimeout as sleep } from 'node:timers/promises';
import { DAY_MS, MINUTE_MS } from '../../../core/units.ts';
import { type Defer, type Figures, type Scenario, type Settings, withEnds } from '../compare.ts';
import { FULL_SPEED } from '../rate.ts';
import { newForgery, post, sendMany } from '../sender.ts';
import { startPostern, wrappedIn } from '../servers.ts';
import { startTarget } from '../target.ts';

/** In real time, for timers and queue messages, which the simulated clock does not move. */
const REST_MS = 1000;
/** What is written within this time of a call is written "on arrival". */
const ARRIVAL_MS = 5 * MINUTE_MS;
/** Between events, so that no two share a pass of retention. */
const GAP_MS = 3 * DAY_MS;
/** Past both default retention periods. */
const LIFE_MS = 100 * DAY_MS;

const LATENCIES_MS = { 'instant target': 0, '800 ms target': 800, '12 s target': 12_000 };

type Rows = { objects: number; d1: number };

const sum = (counts: Record<string, number> | number[]) =>
  Object.values(counts).reduce((total, count) => total + count, 0);

async function startCounting(defer: Defer) {
  const postern = await startPostern(defer, { entry: wrappedIn('counting', defer) });
  async function ask(path: string) {
    const response = await fetch(`${postern.url}/__bench/${path}`);
    if (!response.ok) throw new Error(`${path} failed: ${await response.text()}`);
    return response.json();
  }
  /** Lets time pass, and gives the rows written since it was last called. */
  const pass = (ms: number, cronEveryMs = Infinity): Promise<Rows> => ask(`pass?ms=${ms}&cronEveryMs=${cronEveryMs}`);

  async function rowsOnArrival(work: () => Promise<unknown>) {
    await pass(0);
    await work();
    await sleep(REST_MS);
    return pass(ARRIVAL_MS);
  }
  return { ...postern, pass, rowsOnArrival, stored: (): Promise<Record<string, number>> => ask('stored') };
}

/** An idle webhook. It has had an event, since an empty one has no upkeep to do. */
async function startIdle({ connections }: Settings, defer: Defer) {
  const [target, postern] = [await startTarget(defer, 0), await startCounting(defer)];
  const { url } = await postern.addWebhook({ url: target.url, ...FULL_SPEED });
  const deliver = (count: number, latencyMs = 0) =>
    postern.rowsOnArrival(async () => {
      target.latencyMs = latencyMs;
      await target.timesOf(await sendMany(url, count, connections));
      await sleep(latencyMs);
    });
  await deliver(1);
  await postern.pass(GAP_MS, DAY_MS);
  return { postern, url, deliver };
}

/** The measured events lie between two others, so that the webhook has upkeep to do on the same days without them. */
const live = (settings: Settings, count: number, latencyMs: number) =>
  withEnds(async (defer) => {
    const { postern, deliver } = await startIdle(settings, defer);
    const onArrival = await deliver(count, latencyMs);
    const inGap = await postern.pass(GAP_MS, DAY_MS);
    await deliver(1);
    const life = [onArrival, inGap, await postern.pass(LIFE_MS, DAY_MS)];
    const d1 = sum(life.map((rows) => rows.d1));
    return { onArrival: sum(onArrival), inLife: sum(life.map(sum)), d1, stored: await postern.stored() };
  });

async function countLives(settings: Settings) {
  const control = await live(settings, 0, 0);
  const cases: [string, number, number][] = [
    ...Object.entries(LATENCIES_MS).map(([name, ms]): [string, number, number] => [`lone, ${name}`, 1, ms]),
    ['under load', settings.events, settings.rateLatency],
  ];
  const figures: Figures = {};
  for (const [name, count, latencyMs] of cases) {
    const { onArrival, inLife, d1, stored } = await live(settings, count, latencyMs);
    if (sum(stored) > sum(control.stored)) {
      throw new Error(
        `Retention left ${JSON.stringify(stored)}, and in the control ${JSON.stringify(control.stored)}.`,
      );
    }
    figures[`${name}: on arrival`] = onArrival / count;
    figures[`${name}: in its life`] = (inLife - control.inLife) / count;
    figures[`${name}: of those, in D1`] = (d1 - control.d1) / count;
  }
  return figures;
}

async function countIdle(settings: Settings, defer: Defer) {
  const [{ postern, url }, empty] = [await startIdle(settings, defer), await startCounting(defer)];
  await empty.pass(GAP_MS, DAY_MS);
  const [idleDay, cronAlone] = await Promise.all(
    [postern, empty].map(async ({ pass }) => sum(await pass(DAY_MS, MINUTE_MS))),
  );

  const rowsOfCall = (expected: number, call: () => Promise<number>) =>
    postern.rowsOnArrival(async () => {
      const status = await call();
      if (status !== expected) throw new Error(`A call was answered with ${status}, not ${expected}.`);
    });
  const get = await rowsOfCall(200, async () => (await fetch(url)).status);
  await postern.pass(GAP_MS, DAY_MS);
  const { headers, body } = newForgery();
  const held = await rowsOfCall(401, () => post(url, headers, body));
  return {
    'a GET, on arrival': sum(get),
    'a held call, on arrival': sum(held),
    'an idle webhook, in a day': idleDay - cronAlone,
    'cron with no webhook, in a day': cronAlone,
  };
}

export const rows: Scenario = {
  about: 'rows written for a delivered event, until nothing of it is left',
  subject: { name: 'rows', round: countLives },
  mostRounds: 2,
};

export const idle: Scenario = {
  about: 'rows written for a webhook that gets no event',
  subject: { name: 'rows', round: countIdle },
  mostRounds: 2,
};
