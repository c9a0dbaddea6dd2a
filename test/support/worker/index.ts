// The entry point for tests: the real Worker, wrapped from outside to move its clock, break its bindings and hold it to
// production's limits.
import './clock.ts';
import './tls.ts';
import worker from '../../../worker/index.ts';
import { harnessed } from './handlers.ts';

export { Ledger } from './ledger.ts';
export { Runner } from './runner.ts';

export default harnessed(worker);
