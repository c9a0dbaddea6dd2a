// How much of what `maxConcurrency` allows Postern uses on a slow target. The ratio of the rates is that share.
import { runnerLimits } from '../../../core/limits.ts';
import type { Scenario, Settings } from '../compare.ts';
import { addWebhookWithHistory } from '../history.ts';
import { ratePerSecond } from '../rate.ts';
import { ORDERING_KEYS, sendMany, type Sent } from '../sender.ts';
import { type Postern, startPostern, wrappedIn } from '../servers.ts';
import { startTarget, type Target } from '../target.ts';

const maxConcurrency = 100;
const WARM_UP_EVENTS = 100;

interface Load {
  about: string;
  /** How many requests the settings allow at once. */
  atOnce?: number;
  /** Of `--events`. */
  shareOfEvents?: number;
  wrapper?: 'production-limits';
  /** Which of an event's requests to the target is timed. */
  attempt?: number;
  /** Sets up, and gives the function that starts the timed work. */
  prepare(postern: Postern, target: Target, settings: Settings): Promise<() => Promise<Sent[]>>;
}

function shareOfAllowed({ atOnce = maxConcurrency, shareOfEvents = 1, wrapper, attempt, ...load }: Load): Scenario {
  const eventsOf = ({ events }: Settings) => Math.ceil(events * shareOfEvents);
  return {
    about: load.about,
    baseline: {
      name: 'allowed',
      async round(settings) {
        const events = eventsOf(settings);
        const seconds = (Math.ceil(events / atOnce) * settings.latency) / 1000;
        return { 'delivered/s': events / seconds, 'most requests at once': Math.min(atOnce, events) };
      },
    },
    subject: {
      name: 'Postern',
      async round(settings, defer) {
        const target = await startTarget(defer, settings.latency);
        const postern = await startPostern(defer, { entry: wrapper && wrappedIn(wrapper, defer) });
        const start = await load.prepare(postern, target, { ...settings, events: eventsOf(settings) });
        const startedAt = performance.now();
        const answers = (await target.timesOf(await start(), attempt)).map((time) => time + settings.latency);
        return { 'delivered/s': ratePerSecond(answers, startedAt), 'most requests at once': target.mostAtOnce };
      },
    },
  };
}

const pausedBacklog =
  (destination?: object): Load['prepare'] =>
  async (postern, target, { events, connections }) => {
    const webhook = await postern.addWebhook({ url: target.url, maxConcurrency, paused: true, ...destination });
    const held = await sendMany(webhook.url, events, connections);
    return () => webhook.setPaused(false).then(() => held);
  };

/** A second webhook of the same kind goes first, so that the runtime has compiled what it runs. */
const liveTraffic =
  (add: (postern: Postern, url: string) => Promise<{ url: string }>): Load['prepare'] =>
  async (postern, target, { events, connections, latency }) => {
    const [warmUp, measured] = [await add(postern, target.url), await add(postern, target.url)];
    target.latencyMs = 0;
    await target.timesOf(await sendMany(warmUp.url, WARM_UP_EVENTS, connections));
    target.latencyMs = latency;
    return () => sendMany(measured.url, events, connections);
  };

export const backlog = shareOfAllowed({ about: 'a backlog draining to a slow target', prepare: pausedBacklog() });

export const ordered = shareOfAllowed({
  about: `a backlog under ${ORDERING_KEYS} ordering keys`,
  atOnce: ORDERING_KEYS,
  prepare: pausedBacklog({ orderingKey: '{{payload.key}}' }),
});

export const production = shareOfAllowed({
  about: "a backlog under Cloudflare's limits: six connections, queue lag, and distant Durable Objects",
  wrapper: 'production-limits',
  prepare: pausedBacklog(),
});

export const replay = shareOfAllowed({
  about: 'a bulk replay to a slow target',
  attempt: 2,
  async prepare(postern, target, settings) {
    const webhook = await addWebhookWithHistory(postern, target, settings);
    await postern.patch(`/destinations/${webhook.destinations[0].id}`, { maxConcurrency });
    return () => webhook.replayAll().then(() => webhook.sent);
  },
});

export const runs = shareOfAllowed({
  about: 'runs of a flow that calls a slow target',
  atOnce: runnerLimits.runsAtOnce,
  prepare: liveTraffic((postern, url) => postern.addFlow(url)),
});

export const burst = shareOfAllowed({
  about: 'a live burst of a fifth of --events to a slow target',
  shareOfEvents: 1 / 5,
  prepare: liveTraffic((postern, url) => postern.addWebhook({ url, maxConcurrency })),
});
