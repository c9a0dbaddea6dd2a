// Does what workerd allows and Cloudflare does not, to show that the harness notices.
import '../support/worker/clock.ts';
import { harnessed } from '../support/worker/handlers.ts';
import { Ledger as HarnessedLedger } from '../support/worker/ledger.ts';

export { Runner } from '../support/worker/runner.ts';

export class Ledger extends HarnessedLedger {
  ringTwice() {
    const now = Date.now();
    this.alarm();
    void this.ctx.storage.setAlarm(now);
  }
}

async function repeat(count: number, call: () => Promise<unknown>) {
  for (let made = 0; made < count; made++) await call();
}

const deeds = {
  connections: (env, count) => Promise.all(Array.from({ length: count }, () => env.BODIES.head('none'))),
  queries: (env, count) => repeat(count, () => env.DB.prepare('SELECT 1').run()),
  subrequests: (env, count) => repeat(count, () => env.BODIES.head('none')),
  value: (env, bytes) =>
    env.LOG.prepare('SELECT length(?)')
      .bind('é'.repeat(bytes / 2))
      .run(),
  scan: (env) => env.LOG.prepare("SELECT id FROM event_index WHERE type = 'paid'").run(),
  sort: (env) => env.LOG.prepare("SELECT id FROM event_index WHERE webhook_id = 'wh_1' ORDER BY type LIMIT 1").run(),
  alarm: (env) => env.LEDGER.getByName('careless').ringTwice(),
  afterReply(_env, seconds, context, url) {
    context.waitUntil(fetch(url, { signal: AbortSignal.timeout(seconds * 1000) }));
  },
  async clock() {
    const before = Date.now();
    for (const end = performance.now() + 5; performance.now() < end;);
    const afterWork = Date.now();
    await new Promise((wake) => setTimeout(wake, 5));
    return { movedInWork: afterWork > before, movedInWait: Date.now() > afterWork };
  },
};

export default harnessed({
  async fetch(request: Request, env, context) {
    const { deed, amount, url } = await request.json<{ deed: string; amount: number; url: string }>();
    return Response.json((await deeds[deed](env, amount, context, url)) ?? null);
  },
});
