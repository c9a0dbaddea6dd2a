// D1's interface over tables beside the ledger's, so that the real log writer runs its real SQL.
import { mustHoldNoSecret } from './promises.ts';

interface Statement {
  query: string;
  values: unknown[];
}

const renamed = (query: string) => query.replaceAll(/\b(events|rollups)\b/g, 'log_$1');

export class Log {
  constructor(
    private readonly sql: SqlStorage,
    migrations: string,
  ) {
    sql.exec(renamed(migrations));
  }

  binding(later: <T>(effect: () => T) => Promise<T>) {
    return {
      prepare: (query: string) => ({ bind: (...values: unknown[]) => ({ query: renamed(query), values }) }),
      batch: (statements: Statement[]) => later(() => statements.map((statement) => this.#run(statement))),
    };
  }

  #run({ query, values }: Statement) {
    mustHoldNoSecret(values, 'the log');
    const cursor = this.sql.exec(query, ...values);
    return { results: cursor.toArray(), meta: { changes: cursor.rowsWritten } };
  }

  count(name: string): number {
    const query = `SELECT total(sums ->> '${name}') AS total
      FROM (SELECT counts AS sums FROM event_index UNION ALL SELECT sums FROM minute_counts)`;
    return this.sql.exec<{ total: number }>(query).one().total;
  }

  events() {
    type Row = { id: string; status: string; deliveries: string; runs: string | null };
    return new Map(Array.from(this.sql.exec<Row>('SELECT * FROM event_index'), (row) => [row.id, row]));
  }
}
