// Accepts and settles on their way: lost, or answered unheard and sent again.
import type { Ledger } from '../../../durable-objects/ledger.ts';
import type { World } from './world.ts';

export interface Request {
  ask(ledger: Ledger, again: boolean): unknown;
  /** Enters the answer in the model. */
  answered(value: never, heard: boolean): void;
}

export function sendRequest(world: World, request: Request, again = false) {
  const result = world.platform.call((ledger) => request.ask(ledger, again));
  const heard = result !== undefined && !world.fault(5);
  if (result) request.answered(result.value as never, heard);
  if (heard) return;
  world.count('requests sent again');
  world.askAgain(() => sendRequest(world, request, true));
}
