// Counts the rows that Cloudflare bills as written, and lets days pass in seconds: the clock jumps from one alarm or
// cron tick to the next, and a Durable Object that has been idle by that clock loses its memory.
import { env } from 'cloudflare:workers';
import { intercept, interceptConnections, interceptQueries, methodsOf } from './intercept.ts';

const HIBERNATE_AFTER_MS = 10_000;
/** With no call under way for this long in real time, an object's work is taken to be over. */
const QUIET_MS = 20;

interface KnownObject {
  stub(): DurableObjectStub;
  /** Unset while it is not in memory. */
  usedAt?: number;
  /** By the moved clock. */
  alarmAt?: number;
}

// Locally the Worker and its Durable Objects share one isolate, so this state reaches them all.
const objects = new Map<string, KnownObject>();
const written = { objects: 0, d1: 0 };
const realNow = Date.now;
let offsetMs = 0;
let callsUnderWay = 0;
let quietAt = 0;

Date.now = () => realNow() + offsetMs;

async function track(call: () => unknown) {
  callsUnderWay += 1;
  try {
    return await call();
  } finally {
    callsUnderWay -= 1;
    if (realNow() < quietAt) expectWork();
  }
}

/** An object may go on working after it has answered. */
function expectWork() {
  quietAt = realNow() + QUIET_MS;
}

interceptConnections((call, args) => track(() => call(...args)));

interceptQueries(async (send, args) => {
  const results = await send(...args);
  for (const { meta } of [results].flat()) written.d1 += meta?.rows_written ?? 0;
  return results;
});

function countWrites(storage: DurableObjectStorage) {
  intercept(storage.sql, ['exec'], (exec, args) => {
    const cursor = exec(...args);
    // By then the caller has read it to its end.
    queueMicrotask(() => (written.objects += cursor.rowsWritten));
    return cursor;
  });
  intercept(storage, ['setAlarm', 'deleteAlarm', 'deleteAll'], (call, args) => ((written.objects += 1), call(...args)));
  for (const pairs of [storage, storage.kv]) {
    intercept(pairs, ['put', 'delete'], (call, args) => {
      written.objects += typeof args[0] === 'string' ? 1 : Object.keys(args[0]).length;
      return call(...args);
    });
  }
}

/** The object names times by the moved clock, and workerd keeps the real one. */
function moveAlarms(storage: DurableObjectStorage, known: KnownObject) {
  intercept(storage, ['setAlarm'], (set, [time, options]) => {
    known.alarmAt = Math.max(Number(time), Date.now());
    return set(known.alarmAt - offsetMs, options);
  });
  intercept(storage, ['getAlarm'], async (get, args) => (await get(...args)) && (known.alarmAt ?? null));
  intercept(storage, ['deleteAlarm', 'deleteAll'], (call, args) => ((known.alarmAt = undefined), call(...args)));
}

const isDue = ({ alarmAt = Infinity }: KnownObject) => alarmAt <= Date.now();

async function rowsByTable(query: (sql: string) => Promise<Record<string, unknown>[]>) {
  // `state` has a row for each named value, however many events there were.
  const tables = await query(
    "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB '_*' AND name != 'state'",
  );
  const count = async (table: string) => [table, (await query(`SELECT count(*) AS n FROM "${table}"`))[0].n];
  return Promise.all(tables.map(({ name }) => count(name)));
}

export function wrapClass(Real, binding: string) {
  class Counted extends Real {
    constructor(context: DurableObjectState, bindings: unknown) {
      const [id, { name }] = [context.id.toString(), context.id];
      const stub = () => env[binding].get(name ? env[binding].idFromName(name) : env[binding].idFromString(id));
      const known = objects.get(id) ?? { stub };
      objects.set(id, known);
      const setRealAlarm = context.storage.setAlarm.bind(context.storage);
      countWrites(context.storage);
      moveAlarms(context.storage, known);
      super(context, bindings);
      this.bench = { known, setRealAlarm };
    }

    async benchRing() {
      if (isDue(this.bench.known)) await this.bench.setRealAlarm(realNow());
    }

    benchEvict() {
      this.ctx.abort('evicted');
    }

    benchRows() {
      return rowsByTable(async (sql) => this.ctx.storage.sql.exec(sql).toArray());
    }
  }
  for (const method of methodsOf(Real)) {
    intercept(Counted.prototype, [method], (call, args, { bench: { known } }) => {
      if (method === 'alarm' && isDue(known)) known.alarmAt = undefined;
      known.usedAt = Date.now();
      expectWork();
      return track(() => call(...args));
    });
  }
  return Counted;
}

/** Rings every alarm up to that time, each at its own. */
async function moveClockTo(time: number) {
  for (;;) {
    while (callsUnderWay > 0 || realNow() < quietAt) await scheduler.wait(5);
    const next = Math.min(time, ...[...objects.values()].map(({ alarmAt }) => alarmAt ?? Infinity));
    offsetMs += Math.max(0, next - Date.now());
    for (const known of objects.values()) {
      if ((known.usedAt ?? Infinity) > Date.now() - HIBERNATE_AFTER_MS) continue;
      known.usedAt = undefined;
      await known
        .stub()
        .benchEvict()
        .catch(() => {});
    }
    const due = [...objects.values()].filter(isDue);
    if (due.length === 0 && next === time) return;
    await Promise.all(due.map((known) => known.stub().benchRing()));
    expectWork();
  }
}

/** The rows in each table of the log and of the Durable Objects. */
async function stored() {
  const counts: Record<string, number> = {};
  const add = (place: string, tables: [string, number][]) => {
    for (const [table, rows] of tables)
      if (rows) counts[`${place} ${table}`] = (counts[`${place} ${table}`] ?? 0) + rows;
  };
  add('log', await rowsByTable(async (sql) => (await env.LOG.prepare(sql).all()).results));
  for (const known of objects.values()) add('object', await known.stub().benchRows());
  return counts;
}

export const wrapWorker = (worker: ExportedHandler) => ({
  ...worker,
  async fetch(request: Request, bindings: unknown, context: ExecutionContext) {
    const { pathname, searchParams } = new URL(request.url);
    if (pathname === '/__bench/stored') return Response.json(await stored());
    if (pathname !== '/__bench/pass') return worker.fetch(request, bindings, context);

    const [ms, cronEveryMs] = ['ms', 'cronEveryMs'].map((name) => Number(searchParams.get(name)));
    const start = Date.now();
    for (let time = start + cronEveryMs; time <= start + ms; time += cronEveryMs) {
      await moveClockTo(time);
      await worker.scheduled({ cron: '* * * * *', scheduledTime: time }, bindings, context);
    }
    await moveClockTo(start + ms);
    const response = Response.json(written);
    Object.assign(written, { objects: 0, d1: 0 });
    return response;
  },
});
