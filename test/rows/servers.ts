// Stand-ins for a PostgreSQL server, on loopback.
import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { TLSSocket } from 'node:tls';
import selfSigned from 'smtp-server/lib/tls-options.js';
import { endWithTest } from '../support/lifetime.ts';

async function listen(serve: (socket: Socket) => void) {
  const sockets: Socket[] = [];
  const server = createServer((socket) => {
    sockets.push(socket.on('error', () => {}));
    serve(socket);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = async () => {
    for (const socket of sockets) socket.destroy();
    await new Promise((closed) => server.close(closed));
  };
  endWithTest(close);
  return { port: (server.address() as AddressInfo).port, sockets, close };
}

/** Offers TLS under a certificate that nobody has signed, and records what it is then told. */
export async function startUntrusted() {
  const told: Buffer[] = [];
  const server = await listen((socket) =>
    socket.once('data', () => {
      socket.write('S');
      new TLSSocket(socket, { ...selfSigned(), isServer: true })
        .on('data', (data) => told.push(data))
        .on('error', () => {});
    }),
  );
  return { ...server, told };
}

/** Passes connections on to the real server until it is told to hang. */
export async function startProxy(connectionString: string) {
  const { hostname, port } = new URL(connectionString);
  const state = { hangs: false, hung: 0 };
  const server = await listen((socket) => {
    if (state.hangs) state.hung += 1;
    else socket.pipe(connect(Number(port), hostname).on('error', () => {})).pipe(socket);
  });
  return Object.assign(state, server, { url: Object.assign(new URL(connectionString), { port: server.port }).href });
}
