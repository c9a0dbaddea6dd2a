import { RESTART_CRON } from '../core/restart.ts';
import { app } from './app.ts';
import { consume } from './consumer.ts';
import { tick } from './cron/index.ts';
import { resumeAfterRestart } from './cron/restart.ts';
import type { Env } from './env.ts';
import { receiveCall } from './ingress/receive.ts';

export { Ledger } from '../durable-objects/ledger.ts';
export { Runner } from './dispatch/runner.ts';

export default {
  // Calls pass the router by, which would add several per cent to the cost of each.
  fetch: (request, env, context) => receiveCall(request, env, context) ?? app.fetch(request, env, context),
  queue: consume,
  scheduled: ({ cron, scheduledTime }, env) =>
    cron === RESTART_CRON ? resumeAfterRestart(env, scheduledTime) : tick(env),
} satisfies ExportedHandler<Env>;
