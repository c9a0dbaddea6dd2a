import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { endWithTest } from '../support/lifetime.ts';

/** A TCP proxy on loopback that can fail as a network does: no more bytes pass, and neither side is told. */
export async function startProxy(target: string) {
  const sockets: Socket[] = [];
  let passing = new Set<Socket>();

  const server = createServer((near) => {
    const far = connect(Number(new URL(target).port), '127.0.0.1');
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      sockets.push(from);
      passing.add(from);
      from.on('data', (chunk) => passing.has(from) && to.write(chunk));
      from.on('close', () => passing.has(from) && to.end());
      from.on('error', () => {});
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  endWithTest(async () => {
    for (const socket of sockets) socket.destroy();
    await once(server.close(), 'close');
  });

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    /** The connections that are open now stay dead for good. New ones work. */
    cut() {
      passing = new Set();
    },
  };
}
