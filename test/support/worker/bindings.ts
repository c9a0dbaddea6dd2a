// The environment that the Worker and its ledgers see: the real bindings, with every call passing through `intercept`.
import { env } from 'cloudflare:workers';
import { intercept, type Target } from './faults.ts';
import { outstanding } from './work.ts';

const methods = (names: string[], implement: (name: string) => (...args: never[]) => unknown) =>
  Object.fromEntries(names.map((name) => [name, implement(name)]));

const intercepted = (target: Target, real: object, names: string[]) =>
  methods(
    names,
    (name) =>
      (...args) =>
        intercept(target, name, () => real[name](...args)),
  );

function database(target: 'DB' | 'LOG') {
  const statement = (real: D1PreparedStatement) => ({
    real,
    bind: (...values: unknown[]) => statement(real.bind(...values)),
    ...intercepted(target, real, ['first', 'run', 'all', 'raw']),
  });
  return {
    ...intercepted(target, env[target], ['exec']),
    prepare: (sql: string) => statement(env[target].prepare(sql)),
    batch: (statements: ReturnType<typeof statement>[]) =>
      intercept(target, 'batch', () => env[target].batch(statements.map(({ real }) => real))),
  };
}

function queue(real: Queue) {
  const send = (method: string, count: number, ...args: unknown[]) =>
    intercept('QUEUE', method, async () => {
      outstanding.messages += count;
      try {
        return await real[method](...args);
      } catch (error) {
        outstanding.messages -= count;
        throw error;
      }
    });
  return {
    send: (body: unknown, options?: QueueSendOptions) => send('send', 1, body, options),
    sendBatch: (messages: MessageSendRequest[], options?: QueueSendBatchOptions) =>
      send('sendBatch', messages.length, messages, options),
  };
}

const stub = (real: DurableObjectStub) =>
  new Proxy(real, {
    get: (_real, name) =>
      typeof name === 'symbol' || ['id', 'name', 'then'].includes(name)
        ? real[name]
        : (...args) => intercept('LEDGER', name === 'together' ? args[0][0].method : name, () => real[name](...args)),
  });

const queues = Object.keys(env).filter((name) => name.endsWith('_QUEUE'));

export const faultyEnv = {
  ...env,
  ...Object.fromEntries(queues.map((name) => [name, queue(env[name])])),
  DB: database('DB'),
  LOG: database('LOG'),
  BODIES: intercepted('BODIES', env.BODIES, ['head', 'get', 'put', 'delete', 'list']),
  LEDGER: {
    ...methods(
      ['idFromName', 'idFromString'],
      (name) =>
        (...args) =>
          env.LEDGER[name](...args),
    ),
    ...methods(
      ['get', 'getByName'],
      (name) =>
        (...args) =>
          stub(env.LEDGER[name](...args)),
    ),
  },
};
