// The environment that the Worker and its ledgers see: the real bindings, with every call passing through `intercept`.
import { env } from 'cloudflare:workers';
import { intercept, type Target } from './faults.ts';
import { currentInvocation, type Invocation } from './invocation.ts';
import { checkStatement } from './statements.ts';
import { outstanding } from './work.ts';

type Pass = (target: Target, method: string, call: () => Promise<unknown>) => Promise<unknown>;

const methods = (names: string[], implement: (name: string) => (...args: never[]) => unknown) =>
  Object.fromEntries(names.map((name) => [name, implement(name)]));

const intercepted = (pass: Pass, target: Target, real: object, names: string[]) =>
  methods(
    names,
    (name) =>
      (...args) =>
        pass(target, name, () => real[name](...args)),
  );

function database(pass: Pass, target: 'DB' | 'LOG') {
  const statement = (sql: string, values: unknown[]) => {
    const real = () => {
      checkStatement(target, sql, values);
      return env[target].prepare(sql).bind(...values);
    };
    return {
      real,
      bind: (...bound: unknown[]) => statement(sql, bound),
      ...methods(
        ['first', 'run', 'all', 'raw'],
        (name) =>
          (...args) =>
            pass(target, name, () => real()[name](...args)),
      ),
    };
  };
  return {
    prepare: (sql: string) => statement(sql, []),
    batch: (statements: ReturnType<typeof statement>[]) =>
      pass(target, 'batch', () => env[target].batch(statements.map(({ real }) => real()))),
  };
}

function queue(pass: Pass, real: Queue) {
  const send = (method: string, count: number, ...args: unknown[]) =>
    pass('QUEUE', method, async () => {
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

const stub = (pass: Pass, real: DurableObjectStub) =>
  new Proxy(real, {
    get: (_real, name) =>
      typeof name === 'symbol' || ['id', 'name', 'then'].includes(name)
        ? real[name]
        : (...args) => pass('LEDGER', name === 'together' ? args[0][0].method : name, () => real[name](...args)),
  });

const queues = Object.keys(env).filter((name) => name.endsWith('_QUEUE'));

export function faultyEnv(invocation: () => Pick<Invocation, 'subrequest'>) {
  const pass: Pass = (target, method, call) => invocation().subrequest(target, () => intercept(target, method, call));
  return {
    ...env,
    ...Object.fromEntries(queues.map((name) => [name, queue(pass, env[name])])),
    DB: database(pass, 'DB'),
    LOG: database(pass, 'LOG'),
    BODIES: intercepted(pass, 'BODIES', env.BODIES, ['head', 'get', 'put', 'delete', 'list']),
    // In production a lookup is a request too.
    RESOLVER: env.HARNESS_DNS_URL
      ? undefined
      : { fetch: (url: string) => invocation().subrequest('DNS', () => env.RESOLVER.fetch(url)) },
    LEDGER: { getByName: (name: string) => stub(pass, env.LEDGER.getByName(name)) },
  };
}

export const workerEnv = faultyEnv(currentInvocation);
