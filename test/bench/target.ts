import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { until } from '../support/until.ts';
import type { Defer } from './compare.ts';
import { idIn, type Sent } from './sender.ts';

const PATIENCE_MS = 120_000;

/** A receiver that keeps only when each attempt of each event came, so that it costs the measured side little. */
export async function startTarget(defer: Defer) {
  const arrivals = new Map<string, number[]>();
  const server = createServer((request, response) => {
    let body = '';
    request.on('data', (chunk) => (body += chunk));
    request.on('end', () => {
      const times = [...(arrivals.get(idIn(body)) ?? []), performance.now()];
      arrivals.set(idIn(body), times);
      const answer = target.answer(times.length);
      if (answer === 'endless') response.on('drain', () => response.write('x'.repeat(65_536))).emit('drain');
      else if (answer !== 'hang') response.writeHead(answer).end();
    });
  });
  server.keepAliveTimeout = 0;
  await once(server.listen(0, '127.0.0.1'), 'listening');
  defer(() => server.close().closeAllConnections());

  const target = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    answer: (_attempt: number): number | 'hang' | 'endless' => 200,
    eventCount: () => arrivals.size,
    /** Waits until every event has had that attempt, and gives the time of each. A lost event ends the benchmark. */
    async timesOf(events: Pick<Sent, 'id'>[], attempt = 1) {
      const timeOf = ({ id }: Pick<Sent, 'id'>) => arrivals.get(id)?.[attempt - 1];
      let waiting = 0;
      const allCame = () => {
        while (waiting < events.length && timeOf(events[waiting])) waiting += 1;
        return waiting === events.length;
      };
      await until(allCame, PATIENCE_MS);
      return events.map((event) => timeOf(event)!);
    },
  };
  return target;
}
