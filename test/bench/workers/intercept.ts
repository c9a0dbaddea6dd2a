// Patches the runtime's prototypes, so that a wrapper reaches every binding of a kind without knowing its name.
import { env } from 'cloudflare:workers';

type Around = (call: (...args: unknown[]) => unknown, args: unknown[], self: unknown) => unknown;

/** Makes each call of these methods go through `around`. */
export function intercept(owner: object, names: string[], around: Around) {
  for (const name of names) {
    const real = owner[name];
    owner[name] = function (this: unknown, ...args: unknown[]) {
      return around(real.bind(this), args, this);
    };
  }
}

function anyBinding(kind: string) {
  const binding = Object.values(env).find((value) => value?.constructor.name === kind);
  if (!binding) throw new Error(`No binding is a ${kind}.`);
  return binding;
}

export const prototypeOf = (kind: string) => Object.getPrototypeOf(anyBinding(kind));

/** Every D1 query passes the private `_send`, whose results have `meta` also where `raw` and `first` drop it. */
export const interceptQueries = (around: Around) =>
  intercept(Object.getPrototypeOf(anyBinding('D1Database').withSession()), ['_send'], around);

/** All that takes one of an invocation's connections. Cloudflare does not list calls to Durable Objects among it. */
export function interceptConnections(around: Around) {
  intercept(globalThis, ['fetch'], around);
  intercept(prototypeOf('WorkerQueue'), ['send', 'sendBatch'], around);
  intercept(prototypeOf('R2Bucket'), ['head', 'get', 'put', 'delete', 'list'], around);
  interceptQueries(around);
}

/** The RPC methods and handlers of a Durable Object class. */
export const methodsOf = ({ prototype }: { prototype: object }) =>
  Object.entries(Object.getOwnPropertyDescriptors(prototype))
    .filter(([name, { value }]) => name !== 'constructor' && typeof value === 'function')
    .map(([name]) => name);
