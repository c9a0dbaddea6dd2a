import { type Defer, percentile, type Scenario, type Settings } from '../compare.ts';
import { sendMany, sendPaced, type Sent } from '../sender.ts';
import { startFloor, startPostern } from '../servers.ts';
import { startTarget } from '../target.ts';

const WARM_UP_SHARE = 0.2;
const PACED_SHARE = 0.25;

function answerMs(sent: Sent[], percent: number) {
  const times = sent.map((event) => event.answerMs);
  return percentile(times, percent);
}

const round =
  (start: (defer: Defer, target: string) => Promise<string>) =>
  async ({ events, connections }: Settings, defer: Defer) => {
    const target = await startTarget(defer);
    const url = await start(defer, target.url);
    await target.timesOf(await sendMany(url, events * WARM_UP_SHARE, connections));

    const startedAt = performance.now();
    const sent = await sendMany(url, events, connections);
    const lastArrival = percentile(await target.timesOf(sent), 100);
    const rate = events / ((lastArrival - startedAt) / 1000);

    const paced = await sendPaced(url, Math.ceil(events * PACED_SHARE), rate / 2);
    await target.timesOf(paced);
    return {
      'delivered/s': rate,
      'answer ms at full load, median': answerMs(sent, 50),
      'answer ms at full load, p99': answerMs(sent, 99),
      'answer ms at half load, median': answerMs(paced, 50),
      'answer ms at half load, p99': answerMs(paced, 99),
    };
  };

export const throughput: Scenario = {
  about: 'signed 1 KiB events to one webhook, counted when they reach the target',
  baseline: { name: 'floor', round: round(startFloor) },
  subject: {
    name: 'Postern',
    round: round(async (defer, url) => (await (await startPostern(defer)).addWebhook({ url })).url),
  },
};
