// Whether heavy traffic to one webhook slows the answers of another.
import { randomUUID } from 'node:crypto';
import { Agent } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Defer, median, type Scenario, type Settings } from '../compare.ts';
import { newEvent, newForgery, post, send, sendMany, type Sent } from '../sender.ts';
import { startPostern } from '../servers.ts';
import { startTarget } from '../target.ts';

const PAUSE_MS = 50;
/** Bounds what the uploads write to disk. */
const LONGEST_MS = 20_000;
const WARM_UP_EVENTS = 300;
const UPLOADERS = 6;
const UPLOAD_BYTES = 10_000_000;

/** The neighbour has its own connections, so that it cannot take the quiet sender's. */
const agent = new Agent({ keepAlive: true });

interface Noise {
  senders: number;
  call(url: string): Promise<number>;
  /** The first is counted. Any status outside these ends the benchmark. */
  statuses: number[];
}

/** Each sender calls again as soon as it is answered, until `measure` is over. Gives the calls a second. */
async function during(measure: () => Promise<void>, url: string, noise: Noise) {
  let [isOver, counted] = [false, 0];
  const call = async () => {
    const status = await noise.call(url);
    if (!noise.statuses.includes(status)) throw new Error(`The neighbour was answered with ${status}.`);
    if (status === noise.statuses[0]) counted += 1;
  };
  const keepCalling = async () => {
    while (!isOver) await call();
  };
  const startedAt = performance.now();
  // The measure starts once every sender has had an answer, and so has its connection.
  const firstCalls = Array.from({ length: noise.senders }, call);
  const work = [Promise.all(firstCalls).then(measure), ...firstCalls.map((first) => first.then(keepCalling))];
  await Promise.all(work.map((each) => each.finally(() => (isOver = true))));
  return counted / ((performance.now() - startedAt) / 1000);
}

/** Over one connection. While workerd's thread is saturated, a new connection waits seconds for its first answer. */
async function sendOneByOne(url: string, count: number) {
  const sent: Sent[] = [];
  const endsAt = performance.now() + LONGEST_MS;
  while (sent.length < count && performance.now() < endsAt) {
    sent.push(await send(url));
    await sleep(PAUSE_MS);
  }
  return sent;
}

const round = (noiseOf?: (settings: Settings) => Noise) => async (settings: Settings, defer: Defer) => {
  const target = await startTarget(defer, settings.rateLatency);
  const postern = await startPostern(defer);
  const quiet = await postern.addWebhook({ url: target.url });
  const neighbour = await postern.addWebhook({ url: target.url });
  await target.timesOf(await sendMany(quiet.url, WARM_UP_EVENTS, 1));

  const figures: Record<string, number> = {};
  const measure = async () => {
    const sent = await sendOneByOne(quiet.url, settings.samples);
    figures['answer ms, median'] = median(sent.map(({ answerMs }) => answerMs));
    await target.timesOf(sent);
  };
  if (noiseOf) figures["the neighbour's calls/s"] = await during(measure, neighbour.url, noiseOf(settings));
  else await measure();
  return figures;
};

/** One body goes under ever new ids, since signing each anew would hold up the quiet sender in this process. */
function uploading(): Noise {
  const { headers, body } = newEvent(UPLOAD_BYTES);
  const bytes = Buffer.from(body);
  const call = (url: string) => post(url, { ...headers, 'x-github-delivery': randomUUID() }, bytes, agent);
  return { senders: UPLOADERS, call, statuses: [200, 503] };
}

function forging({ connections }: Settings): Noise {
  const { headers, body } = newForgery();
  return { senders: connections, call: (url) => post(url, headers, body, agent), statuses: [401] };
}

export const uploads: Scenario = {
  about: `a quiet webhook's answers, alone and beside ${UPLOADERS} senders of 10 MB bodies to another`,
  baseline: { name: 'alone', round: round() },
  subject: { name: 'beside uploads', round: round(uploading) },
};

export const forgeries: Scenario = {
  about: "a quiet webhook's answers, alone and beside a flood of wrongly signed calls to another",
  baseline: { name: 'alone', round: round() },
  subject: { name: 'beside forgeries', round: round(forging) },
};
