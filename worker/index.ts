import { app } from './app.ts';
import { tick } from './cron/index.ts';
import type { Env } from './env.ts';
import { consume } from './jobs/consumer.ts';

export { Ledger } from '../durable-objects/ledger.ts';

export default {
  fetch: app.fetch,
  queue: consume,
  scheduled: (_controller, env) => tick(env),
} satisfies ExportedHandler<Env>;
