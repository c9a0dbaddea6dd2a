// Whether heavy traffic to one webhook slows the answers of another.
import { randomUUID } from 'node:crypto';
import { type Defer, median, type Scenario, type Settings } from '../compare.ts';
import { newEvent, newForgery, post, sendMany, sendPaced } from '../sender.ts';
import { startPostern } from '../servers.ts';
import { startTarget } from '../target.ts';

const SAMPLES_PER_SECOND = 20;
const WARM_UP_EVENTS = 300;
const UPLOADERS = 6;
const UPLOAD_BYTES = 10_000_000;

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

const round = (noiseOf?: (settings: Settings) => Noise) => async (settings: Settings, defer: Defer) => {
  const target = await startTarget(defer, settings.rateLatency);
  const postern = await startPostern(defer);
  const quiet = await postern.addWebhook({ url: target.url });
  const neighbour = await postern.addWebhook({ url: target.url });
  await target.timesOf(await sendMany(quiet.url, WARM_UP_EVENTS, 1));

  const figures: Record<string, number> = {};
  const measure = async () => {
    const sent = await sendPaced(quiet.url, settings.samples, SAMPLES_PER_SECOND);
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
  const call = (url: string) => post(url, { ...headers, 'x-github-delivery': randomUUID() }, bytes);
  return { senders: UPLOADERS, call, statuses: [200, 503] };
}

function forging({ connections }: Settings): Noise {
  const { headers, body } = newForgery();
  return { senders: connections, call: (url) => post(url, headers, body), statuses: [401] };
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
