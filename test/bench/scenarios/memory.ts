import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { WebSocket } from 'ws';
import { MiB } from '../../../core/units.ts';
import type { Defer, Scenario, Settings } from '../compare.ts';
import { newEvent } from '../sender.ts';
import { freePort, startPostern } from '../servers.ts';
import { startTarget } from '../target.ts';

const CALLS = 20;

async function inspect(port: number, defer: Defer) {
  const targets = await (await fetch(`http://127.0.0.1:${port}/json`)).json();
  const socket = new WebSocket(targets.find(({ id }) => id.endsWith('postern')).webSocketDebuggerUrl);
  await once(socket, 'open');
  defer(() => socket.close());
  let lastId = 0;
  return (method: string) =>
    new Promise<Record<string, number>>((resolve) => {
      const id = ++lastId;
      socket.on('message', function listen(data: Buffer) {
        const message = JSON.parse(data.toString());
        if (message.id !== id) return;
        socket.off('message', listen);
        resolve(message.result);
      });
      socket.send(JSON.stringify({ id, method }));
    });
}

const bodiesOf =
  (bytes: number) =>
  async ({ rateLatency }: Settings, defer: Defer) => {
    const target = await startTarget(defer, rateLatency);
    target.answer = () => 'endless';
    const inspectorPort = await freePort();
    const { url } = await (await startPostern(defer, { inspectorPort })).addWebhook({ url: target.url });
    const ask = await inspect(inspectorPort, defer);

    const events = Array.from({ length: CALLS }, () => newEvent(bytes));
    const post = async ({ id, headers, body }) => ({
      id,
      status: (await fetch(url, { method: 'POST', headers, body })).status,
    });
    const work = Promise.all(events.map(post)).then(async (answers) => {
      await target.timesOf(answers.filter(({ status }) => status === 200));
      return answers;
    });

    let peak = 0;
    let answers;
    while (!answers) {
      // Locally nothing presses the collector, as the limit does in production, so what is counted is what is in use.
      await ask('HeapProfiler.collectGarbage');
      const { usedSize, backingStorageSize } = await ask('Runtime.getHeapUsage');
      peak = Math.max(peak, usedSize + backingStorageSize);
      answers = await Promise.race([work, sleep(10)]);
    }
    const count = (wanted: number) => answers.filter(({ status }) => status === wanted).length;
    if (count(200) + count(503) < CALLS) throw new Error('A call got neither 200 nor 503.');
    return { 'peak MiB in use': peak / MiB, 'calls delivered': count(200), 'calls answered 503': count(503) };
  };

export const memory: Scenario = {
  about: `${CALLS} calls at once, to a target that answers without end`,
  baseline: { name: '1 KiB', round: bodiesOf(1024) },
  subject: { name: '10 MiB', round: bodiesOf(10 * MiB) },
  mostRounds: 3,
};
