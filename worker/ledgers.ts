import type { Ledger } from '../durable-objects/ledger.ts';
import type { Env } from './env.ts';
import { sleep } from './sleep.ts';

/** The ledger's methods as they look over RPC. Everything that they take and give is plain data. */
export type LedgerStub = {
  [Name in keyof Ledger]: Ledger[Name] extends (...args: infer Args) => infer Result
    ? (...args: Args) => Promise<Awaited<Result>>
    : never;
};

const RETRY_WAITS_MS = [50, 400];

const isPassing = (error: unknown) =>
  error instanceof Error && 'retryable' in error && error.retryable && !('overloaded' in error && error.overloaded);

/**
 * Makes a call that may be repeated. A deploy resets objects in mid-call, so such errors are retried, each time on a
 * fresh stub; an overloaded object is left in peace.
 */
export async function askLedger<T>(
  env: Env,
  key: string,
  call: (ledger: LedgerStub, again: boolean) => Promise<T>,
): Promise<T> {
  for (let retries = 0; ; retries++) {
    try {
      return await call(ledgerAt(env, key), retries > 0);
    } catch (error) {
      const waitMs = RETRY_WAITS_MS[retries];
      if (waitMs === undefined || !isPassing(error)) throw error;
      await sleep(waitMs);
    }
  }
}

export const ledgerAt = (env: Env, key: string) => env.LEDGER.getByName(key) as unknown as LedgerStub;
