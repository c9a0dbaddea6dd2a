import { sleep } from './state.ts';

export type Target = 'DB' | 'LOG' | 'BODIES' | 'QUEUE' | 'LEDGER' | 'RUNNER';
export type FaultMode = 'fail' | 'hang' | 'fail-after-commit' | 'lose' | 'repeat' | 'hold' | 'answer';

export interface FaultOptions {
  /** How many calls it hits. By default all, until healed. */
  times?: number;
  /** Only calls of this method: `accept`, `put`, `batch` and so on. */
  method?: string;
  retryable?: boolean;
  /** As a Durable Object marks an error that is not to be retried. */
  overloaded?: boolean;
  /** What `answer` gives, in place of making the call. */
  value?: unknown;
}

interface Fault extends FaultOptions {
  target: Target;
  mode: FaultMode;
  times: number;
  held: (() => Promise<unknown>)[];
}

const faults = new Set<Fault>();

export const callCounts = { DB: 0, LOG: 0, BODIES: 0, QUEUE: 0, LEDGER: 0, RUNNER: 0 };

export function fault(target: Target, mode: FaultMode, options: FaultOptions) {
  faults.add({ target, mode, times: Infinity, held: [], ...options });
}

/** Calls that hang go on, and those that were held are made now. */
export async function heal(target: Target | null) {
  const healed = [...faults].filter((fault) => !target || fault.target === target);
  for (const fault of healed) faults.delete(fault);
  for (const call of healed.flatMap((fault) => fault.held)) await call();
}

/** Makes one call to a binding, as the first fault that matches it dictates. */
export async function intercept(target: Target, method: string, call: () => Promise<unknown>) {
  callCounts[target]++;
  const fault = [...faults].find((it) => it.target === target && it.times > 0 && (it.method ?? method) === method);
  if (!fault) return call();
  fault.times--;
  const error = new Error(`Injected fault in ${target}.${method}`);
  if (fault.retryable) Object.assign(error, { retryable: true });
  if (fault.overloaded) Object.assign(error, { overloaded: true });

  switch (fault.mode) {
    case 'fail':
      throw error;
    case 'fail-after-commit':
      await call();
      throw error;
    case 'hang':
      while (faults.has(fault)) await sleep(10);
      return call();
    case 'repeat':
      await call();
      return call();
    case 'hold':
      return void fault.held.push(call);
    case 'answer':
      return fault.value;
    case 'lose':
      return undefined;
  }
}
