// The entry point for tests: the real Worker, wrapped from outside to move its clock and break its bindings.
import './clock.ts';
import worker from '../../../worker/index.ts';
import { faultyEnv } from './bindings.ts';
import { runControl } from './controls.ts';
import { counted, countWaitUntil, outstanding } from './work.ts';

export { Ledger } from './ledger.ts';

export default {
  fetch(request, _env, context) {
    const control = /^\/__harness\/(\w+)$/.exec(new URL(request.url).pathname)?.[1];
    if (control) return runControl(control, request);
    return counted('requests', () => worker.fetch(request, faultyEnv, countWaitUntil(context)));
  },

  async queue(batch, _env, context) {
    try {
      await worker.queue(batch, faultyEnv, countWaitUntil(context));
    } finally {
      outstanding.messages -= batch.messages.length;
    }
  },

  scheduled: (controller, _env, context) =>
    counted('requests', () => worker.scheduled(controller, faultyEnv, countWaitUntil(context))),
} satisfies ExportedHandler;
