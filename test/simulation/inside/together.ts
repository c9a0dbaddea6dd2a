// Accepts and settles on their way: alone or in a batch, lost, or answered unheard and sent again.
import type { LedgerCall } from '../../../durable-objects/protocol.ts';
import { DEALT } from './platform.ts';
import { must } from './promises.ts';
import type { World } from './world.ts';

export interface Travelling {
  call: LedgerCall;
  /** Enters the answer in the model. What it gives back may read the ledger, and runs once the whole batch is entered. */
  answered(value: never, heard: boolean): (() => void) | void;
}

export function sendTogether(world: World, batch: Travelling[], again = false) {
  const calls = batch.map(({ call }) => call);
  const results = world.platform.call((ledger) => ledger.together(calls, again))?.value;
  const heard = results !== undefined && !world.fault(5);
  const checks = (results ?? []).map((result, index) => {
    if ('value' in result) return batch[index].answered(result.value as never, heard);
    return must(result.error.includes(DEALT), 'errors', result.error);
  });
  for (const check of checks) check?.();
  if (heard) return;
  world.count('requests sent again');
  world.askAgain(() => sendTogether(world, batch, true));
}
