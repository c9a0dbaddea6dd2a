// Postern with a count of the rows that it writes, as the runtime reports them, and a clock that can be put forward.
import { env } from 'cloudflare:workers';
import worker, { Ledger as RealLedger } from '../../worker/index.ts';

const written = { ledger: 0, d1: 0 };
const realNow = Date.now;
let offsetMs = 0;
Date.now = () => realNow() + offsetMs;

function counting(database: D1Database) {
  const count = (result: D1Result) => ((written.d1 += result.meta.rows_written), result);
  const statement = (real: D1PreparedStatement) => ({
    real,
    bind: (...values: unknown[]) => statement(real.bind(...values)),
    run: () => real.run().then(count),
    all: () => real.all().then(count),
    raw: async () => count(await real.all()).results.map((row) => Object.values(row)),
  });
  return {
    prepare: (query: string) => statement(database.prepare(query)),
    batch: async (statements) => (await database.batch(statements.map(({ real }) => real))).map(count),
  };
}

const countingEnv = { ...env, LOG: counting(env.LOG) };
const ledgers = new Set<string>();

export class Ledger extends RealLedger {
  constructor(context: DurableObjectState) {
    const { storage } = context;
    const [exec, setAlarm] = [storage.sql.exec.bind(storage.sql), storage.setAlarm.bind(storage)];
    storage.sql.exec = (...args) => {
      const cursor = exec(...args);
      const rows = cursor.toArray();
      written.ledger += cursor.rowsWritten;
      return { toArray: () => rows, raw: () => rows.map((row) => Object.values(row)) };
    };
    // Cloudflare bills setting an alarm as one row.
    storage.setAlarm = (time) => ((written.ledger += 1), setAlarm(Math.max(Number(time) - offsetMs, 1)));
    super(context, countingEnv);
    ledgers.add(context.id.toString());
  }

  rowsLeft() {
    const tables = ['arrivals', 'deliveries', 'attempts', 'dedup', 'jobs'];
    return tables.reduce(
      (total, table) => total + this.ctx.storage.sql.exec(`SELECT count(*) AS n FROM ${table}`).toArray()[0].n,
      0,
    );
  }
}

async function report() {
  let left = await env.LOG.prepare('SELECT count(*) AS n FROM events').first('n');
  for (const id of ledgers) left += await env.LEDGER.get(env.LEDGER.idFromString(id)).rowsLeft();
  return Response.json({ ...written, left });
}

export default {
  ...worker,
  scheduled: (controller) => worker.scheduled(controller, countingEnv),
  fetch(request: Request, _env, context) {
    const { pathname, searchParams } = new URL(request.url);
    if (pathname !== '/written') return worker.fetch(request, countingEnv, context);
    offsetMs += Number(searchParams.get('laterMs'));
    return report();
  },
};
