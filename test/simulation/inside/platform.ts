// Cloudflare as a ledger sees it. SQLite is real; the clock, the alarm, queues, R2 and D1 move only when told to.
import { Ledger } from '../../../durable-objects/ledger.ts';
import type { Chance } from './chance.ts';
import { Log } from './log.ts';
import { mustHoldNoSecret } from './promises.ts';

export const DEALT = 'A fault of the simulation';

/** A request to D1 or R2 that is under way. Its effect and its answer are separate matters. */
interface Errand {
  land(): void;
  answer(fails: boolean): void;
}

const ERRAND_TIMEOUT_MS = 45_000;
const HIBERNATES_AFTER_MS = 10_000;

const LEDGER_TABLES = `SELECT name FROM sqlite_master WHERE type = 'table'
  AND name NOT GLOB 'log_*' AND name NOT IN ('event_index', 'minute_counts', 'count_rollups') AND name NOT GLOB '_*' AND name NOT GLOB 'sqlite_*'`;

export class Platform {
  now = Date.UTC(2030, 0, 1);
  /** The furthest that the clock has been. */
  latest = this.now;
  alarmAt: number | null = null;
  alarmLost = false;
  faulty = true;
  full = false;
  crashes = 0;
  /** Set for some lives: a ledger that nobody asks loses its memory. */
  hibernates = false;
  #usedAt = 0;
  #instances = 0;
  messages: object[] = [];
  errands: Errand[] = [];
  readonly bucket = new Map<string, Uint8Array>();
  readonly log: Log;
  ledger: Ledger;
  #statementsUntilFailure = Infinity;
  #inTransaction = false;

  constructor(
    private readonly storage: DurableObjectStorage,
    private readonly chance: Chance,
    private readonly count: (what: string) => void,
    logMigrations: string,
  ) {
    this.log = new Log(storage.sql, logMigrations);
    this.ledger = this.#start();
  }

  moveClock(ms: number) {
    this.now += ms;
    this.latest = Math.max(this.latest, this.now);
    if (!this.hibernates || this.errands.length > 0 || this.now - this.#usedAt < HIBERNATES_AFTER_MS) return;
    this.#usedAt = Infinity;
    this.count('hibernations');
    this.ledger = this.#start();
  }

  /** What the old instance had asked of D1 and R2 lands now or never, and it hears nothing more. */
  crash() {
    for (const errand of this.errands.splice(0)) if (this.chance.percent(50)) errand.land();
    this.crashes += 1;
    this.count('crashes');
    this.ledger = this.#start();
  }

  /** A request to the ledger. Gives nothing if a fault undid it. */
  call<T>(request: (ledger: Ledger) => T): { value: T } | undefined {
    this.#usedAt = this.now;
    if (this.faulty && this.chance.percent(1)) return this.#crashBeforeCommit(request);
    if (this.faulty && this.chance.percent(2)) this.#statementsUntilFailure = this.chance.below(12);
    try {
      return { value: request(this.ledger) };
    } catch (error) {
      if (!String(error).includes(DEALT)) throw error;
      return undefined;
    } finally {
      this.#statementsUntilFailure = Infinity;
    }
  }

  ringAlarm() {
    if (this.alarmAt === null || this.alarmAt > this.now) return;
    this.call((ledger) => {
      this.alarmAt = null;
      ledger.alarm();
    });
  }

  wake() {
    if (this.call((ledger) => ledger.wake())) this.alarmLost = false;
  }

  /** Lets the ledger's promises run as far as they can. */
  async rest() {
    for (let turn = 0; turn < 16; turn++) await Promise.resolve();
  }

  /** Cloudflare lets nothing out of an object before its writes are durable. */
  #crashBeforeCommit(request: (ledger: Ledger) => unknown): undefined {
    const before = { alarmAt: this.alarmAt, messages: [...this.messages], errands: [...this.errands] };
    try {
      this.storage.transactionSync(() => {
        request(this.ledger);
        throw new Error(DEALT);
      });
    } catch (error) {
      if (!String(error).includes(DEALT)) throw error;
    }
    Object.assign(this, before);
    this.crash();
  }

  #start(): Ledger {
    const instance = ++this.#instances;
    const alive = () => instance === this.#instances;
    const later = <T>(effect: () => T) =>
      new Promise<T>((resolve, reject) => {
        let result: T;
        const deadline = this.now + ERRAND_TIMEOUT_MS;
        const land = () => this.latest < deadline && (result = effect());
        const answer = (fails: boolean) =>
          fails || this.latest >= deadline ? reject(new Error(DEALT)) : resolve(result);
        if (alive()) this.errands.push({ land, answer });
      });
    const queue = {
      send: async (message: object) => {
        mustHoldNoSecret(message, 'a queue message');
        if (this.faulty && this.chance.percent(3)) throw new Error(DEALT);
        if (alive()) this.messages.push(message);
      },
    };
    const env = {
      WORK_QUEUE: queue,
      LOG: this.log.binding(later),
      BODIES: {
        delete: (keys: string[]) => later(() => keys.forEach((key) => this.bucket.delete(key))),
        list: () => later(() => ({ objects: [...this.bucket.keys()].map((key) => ({ key })), truncated: false })),
      },
    };
    const context = {
      storage: this.#storageFor(alive),
      waitUntil: (work: Promise<unknown>) => work.catch((error) => console.error('A chore broke off.', error)),
      blockConcurrencyWhile: (work: () => unknown) => work(),
      getWebSockets: () => [],
    };
    return new Ledger(context as never, env as never);
  }

  #storageFor(alive: () => boolean) {
    const { storage } = this;
    const exec = (query: string, ...values: unknown[]) => {
      if (!alive()) throw new Error(DEALT);
      if (this.#inTransaction && this.#statementsUntilFailure-- === 0) {
        this.count('failed statements');
        throw new Error(DEALT);
      }
      return storage.sql.exec(query, ...values);
    };
    return {
      sql: Object.defineProperty({ exec }, 'databaseSize', { get: () => (this.full ? 9.9e9 : 1e6) }),
      transactionSync: <T>(work: () => T) => {
        const nested = this.#inTransaction;
        this.#inTransaction = true;
        try {
          return storage.transactionSync(work);
        } finally {
          this.#inTransaction = nested;
        }
      },
      // Answers at once, since a step of the simulation cannot wait.
      // oxlint-disable-next-line no-thenable
      getAlarm: () => ({ then: (use: (time: number | null) => unknown) => use(this.alarmAt) }),
      setAlarm: async (time: number) => {
        if (alive()) this.alarmAt = time;
      },
      deleteAll: async () => {
        for (const { name } of exec(LEDGER_TABLES).toArray()) exec(`DROP TABLE ${name as string}`);
        this.alarmAt = null;
      },
    };
  }
}
