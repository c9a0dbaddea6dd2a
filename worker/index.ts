// Whatever is imported statically from here is evaluated at every start, and a cold call waits for it. The rest is
// loaded with `import()` on first use.
import { RESTART_CRON } from '../core/restart.ts';
import { consume } from './consumer.ts';
import type { Env } from './env.ts';
import { receiveCall } from './ingress/receive.ts';

export { Ledger } from '../durable-objects/ledger.ts';
export { Runner } from './dispatch/runner.ts';

export default {
  // Calls pass the router by, which would add several per cent to the cost of each.
  fetch: (request, env, context) =>
    receiveCall(request, env, context) ?? import('./app.ts').then(({ app }) => app.fetch(request, env, context)),
  queue: consume,
  scheduled: async ({ cron, scheduledTime }, env) =>
    cron === RESTART_CRON
      ? (await import('./cron/restart.ts')).resumeAfterRestart(env, scheduledTime)
      : (await import('./cron/index.ts')).tick(env),
} satisfies ExportedHandler<Env>;
