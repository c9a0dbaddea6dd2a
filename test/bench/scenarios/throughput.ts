import { type Defer, percentile, type Scenario, type Settings } from '../compare.ts';
import { FULL_SPEED, measureRate } from '../rate.ts';
import { sendPaced, type Sent } from '../sender.ts';
import { startDebianWebhook, startFloor, startPostern } from '../servers.ts';
import { startTarget } from '../target.ts';

type Start = (defer: Defer, target: string) => Promise<string>;

const PACED_SHARE = 0.5;
/** Debian's webhook starts a process for every event, without limit. */
const MOST_EVENTS_FOR_DEBIAN = 1000;

const startRelay: Start = async (defer, url) =>
  (await (await startPostern(defer)).addWebhook({ url, ...FULL_SPEED })).url;

const startFlow: Start = async (defer, url) => (await (await startPostern(defer)).addFlow(url)).url;

function answerMs(sent: Sent[], percent: number) {
  const times = sent.map((event) => event.answerMs);
  return percentile(times, percent);
}

const rateAndLatency = (start: Start) => async (settings: Settings, defer: Defer) => {
  const target = await startTarget(defer, settings.rateLatency);
  const url = await start(defer, target.url);
  const { sent, rate } = await measureRate(url, target, settings);
  const paced = await sendPaced(url, Math.ceil(settings.events * PACED_SHARE), rate / 2);
  await target.timesOf(paced);
  return {
    'delivered/s': rate,
    'answer ms at full load, median': answerMs(sent, 50),
    'answer ms at half load, median': answerMs(paced, 50),
    'answer ms at half load, p99': answerMs(paced, 99),
  };
};

const rateAlone =
  (start: Start, mostEvents = Infinity) =>
  async (settings: Settings, defer: Defer) => {
    const target = await startTarget(defer, settings.rateLatency);
    const url = await start(defer, target.url);
    const events = Math.min(settings.events, mostEvents);
    return { 'delivered/s': (await measureRate(url, target, { ...settings, events })).rate };
  };

export const throughput: Scenario = {
  about: 'signed 1 KiB events to one webhook, counted when they reach the target',
  baseline: { name: 'floor', round: rateAndLatency(startFloor) },
  subject: { name: 'Postern', round: rateAndLatency(startRelay) },
};

export const debian: Scenario = {
  about: "the same events, beside Debian's webhook package forwarding them with curl",
  baseline: { name: 'webhook and curl', round: rateAlone(startDebianWebhook, MOST_EVENTS_FOR_DEBIAN) },
  subject: { name: 'Postern', round: rateAlone(startRelay) },
};

export const flow: Scenario = {
  about: 'a flow of filter, transform and HTTP request, beside the plain relay',
  baseline: { name: 'relay', round: rateAlone(startRelay) },
  subject: { name: 'flow', round: rateAlone(startFlow) },
};
