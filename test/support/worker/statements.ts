// What a D1 statement may not do in production: be too large, or read a whole table that grows with use.
import { env } from 'cloudflare:workers';
import { breach } from './state.ts';

type Database = 'DB' | 'LOG';

const ROW_BYTES = 2_000_000;
const STATEMENT_BYTES = 100_000;

const GROWING_TABLES =
  'event_index minute_counts count_rollups audit_entries sessions password_tries webhooks destinations flows flow_links row_sends bulk_jobs';
const PARTIAL_INDEXES = /webhooks_pending|webhooks_rebuilding|row_sends_unfinished|bulk_jobs_running/;

const ALLOWED_SCANS = [
  // These end early: one can match nothing, and one takes a table's first rows.
  / where false /,
  /order by "row_sends"\."id" limit/,
  // A rebuild of the log is rare, and concerns every webhook.
  /^update "webhooks" set "log_rebuild" = max/,
  /^select count\(\*\) from "webhooks"$/,
];

const seen = new Set<string>();
const unexplained: Record<Database, { sql: string; parameters: number }[]> = { DB: [], LOG: [] };

const bytesOf = (value: unknown) => (typeof value === 'string' ? Buffer.byteLength(value) : 0);

export function checkStatement(database: Database, sql: string, values: unknown[]) {
  if (bytesOf(sql) > STATEMENT_BYTES) breach(`${database}: a statement of over ${STATEMENT_BYTES} bytes`);
  if (values.reduce<number>((sum, value) => sum + bytesOf(value), 0) > ROW_BYTES) {
    breach(`${database}: values of over ${ROW_BYTES} bytes`);
  }
  // The tables of older versions are gone by the time that a plan is asked for.
  if (seen.has(sql) || /"(events|rollups)"/.test(sql)) return;
  seen.add(sql);
  unexplained[database].push({ sql, parameters: values.length });
}

function scanOf(step: string) {
  const table = /^SCAN (\w+)/.exec(step)?.[1];
  return table && GROWING_TABLES.split(' ').includes(table) && !PARTIAL_INDEXES.test(step) ? table : undefined;
}

/** A page must come from an index in its order. Groups, and the few events of one correlation id, need not. */
const sortsEverything = (step: string, sql: string) =>
  step === 'USE TEMP B-TREE FOR ORDER BY' && !/GROUP BY|"correlation_id" = /.test(sql);

/** Without statistics, SQLite plans for empty tables as it does for full ones. */
export async function explainStatements() {
  for (const database of ['DB', 'LOG'] as const) {
    const statements = unexplained[database].splice(0).filter(({ sql }) => !ALLOWED_SCANS.some((it) => it.test(sql)));
    if (statements.length === 0) continue;
    const plans = await env[database].batch(
      statements.map(({ sql, parameters }) =>
        env[database].prepare(`EXPLAIN QUERY PLAN ${sql}`).bind(...Array.from({ length: parameters }, () => null)),
      ),
    );
    for (const [index, { results }] of plans.entries()) {
      for (const { detail } of results) {
        const { sql } = statements[index];
        const scan = scanOf(detail);
        if (scan) breach(`${database}: a scan of ${scan} in ${sql}`);
        if (database === 'LOG' && sortsEverything(detail, sql)) breach(`LOG: a sort of every match in ${sql}`);
      }
    }
  }
}
