import { workerEnv } from './bindings.ts';
import { runControl } from './controls.ts';
import { hangUp } from './hang-up.ts';
import { invoke } from './invocation.ts';
import { counted, countWaitUntil, outstanding } from './work.ts';

export const harnessed = (worker): ExportedHandler => ({
  fetch(request, _env, context) {
    const control = /^\/__harness\/(\w+)$/.exec(new URL(request.url).pathname)?.[1];
    if (control) return runControl(control, request);
    const handle = (each, background) => worker.fetch(each, workerEnv, background);
    const serve = request.headers.has('x-test-hang-up') ? hangUp : handle;
    return counted('requests', () => invoke('fetch', () => serve(request, countWaitUntil(context), handle)));
  },

  async queue(batch, _env, context) {
    try {
      await invoke('queue', () => worker.queue(batch, workerEnv, countWaitUntil(context)));
    } finally {
      outstanding.messages -= batch.messages.length;
    }
  },

  scheduled: (controller, _env, context) =>
    counted('requests', () =>
      invoke('scheduled', () => worker.scheduled(controller, workerEnv, countWaitUntil(context))),
    ),
});
