// Imposes what Cloudflare does and workerd alone does not: few connections, slow queues and distant Durable Objects.
import { AsyncLocalStorage } from 'node:async_hooks';
import { intercept, interceptConnections, methodsOf, prototypeOf } from './intercept.ts';

const CONNECTIONS = 6;
const QUEUE_LAG_SECONDS = 1;
const OBJECT_ROUND_TRIP_MS = 50;

/** A call holds a connection until its response's headers have come. A call that finds none free waits. */
class Connections {
  #free = CONNECTIONS;
  readonly #waiting: (() => void)[] = [];

  async use(call: () => unknown) {
    if (this.#free > 0) this.#free -= 1;
    else await new Promise<void>((resolve) => this.#waiting.push(resolve));
    try {
      return await call();
    } finally {
      const next = this.#waiting.shift();
      if (next) next();
      else this.#free += 1;
    }
  }
}

const current = new AsyncLocalStorage<Connections>();

interceptConnections((call, args) => current.getStore()!.use(() => call(...args)));

const lagging = (options?: { delaySeconds?: number }) => ({
  ...options,
  delaySeconds: (options?.delaySeconds ?? 0) + QUEUE_LAG_SECONDS,
});

intercept(prototypeOf('WorkerQueue'), ['send'], (send, [body, options]) => send(body, lagging(options)));
intercept(prototypeOf('WorkerQueue'), ['sendBatch'], (send, [messages, options]) =>
  send([...messages].map((message) => lagging({ ...options, ...message }))),
);

async function travel(call: () => unknown) {
  await scheduler.wait(OBJECT_ROUND_TRIP_MS / 2);
  try {
    return await call();
  } finally {
    await scheduler.wait(OBJECT_ROUND_TRIP_MS / 2);
  }
}

const distant = (stub: DurableObjectStub) =>
  new Proxy(stub, {
    get: (_stub, name) =>
      typeof name === 'symbol' || ['id', 'name', 'then'].includes(name)
        ? stub[name]
        : (...args: unknown[]) => travel(() => stub[name](...args)),
  });

intercept(prototypeOf('DurableObjectNamespace'), ['get', 'getByName'], (get, args) => distant(get(...args)));

export function wrapWorker(worker: ExportedHandler) {
  intercept(worker, Object.keys(worker), (handle, args) => current.run(new Connections(), handle, ...args));
  return worker;
}

/** All calls to one object share its connections, which is the stricter reading of Cloudflare's limit. */
export function wrapClass(Real) {
  class Limited extends Real {
    connections = new Connections();
  }
  intercept(Limited.prototype, methodsOf(Real), (call, args, self) => current.run(self.connections, call, ...args));
  return Limited;
}
