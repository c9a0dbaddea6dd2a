import { and, eq } from 'drizzle-orm';
import pMap from 'p-map';
import { z } from 'zod';
import { workspaceField } from '../../../core/api/common.ts';
import type { DestinationState } from '../../../core/api/destination.ts';
import { statsQuery, statsSchema, unacceptedQuery, unacceptedSchema } from '../../../core/api/stats.ts';
import { runnerLimits } from '../../../core/limits.ts';
import { webhooks } from '../../../core/tables/settings.ts';
import { DAY_MS, SECOND_MS } from '../../../core/units.ts';
import type { LedgerStatus } from '../../../durable-objects/reads/status.ts';
import { askLedger } from '../../ledgers.ts';
import { withGaps } from '../../log/gaps.ts';
import { readStats, readUnaccepted } from '../../log/stats.ts';
import { INERT_HEADERS } from '../../respond.ts';
import { findLog, findWorkspace } from '../find.ts';
import { operation } from '../operation.ts';

const PROMETHEUS_TYPE = 'text/plain; version=0.0.4; charset=utf-8';

type Gauges<T> = Record<string, [help: string, read: (source: T, now: number) => number | undefined]>;

const webhookGauges: Gauges<LedgerStatus | undefined> = {
  postern_ledger_up: ["Whether the webhook's ledger answered this scrape.", (status) => Number(status !== undefined)],
  postern_log_lag_seconds: ['How far the log trails the ledger.', (status) => status && status.logLagMs / SECOND_MS],
  postern_ledger_bytes: ["The size of the webhook's ledger.", (status) => status?.sizeBytes],
};

const destinationGauges: Gauges<DestinationState> = {
  postern_backlog: ['Deliveries that have no outcome yet.', ({ backlog }) => backlog],
  postern_oldest_pending_age_seconds: [
    'The age of the oldest of them, or 0.',
    ({ oldestPendingAt }, now) => (oldestPendingAt ? Math.max(0, now - Date.parse(oldestPendingAt)) / SECOND_MS : 0),
  ],
  postern_dead_letters: ['Failed deliveries.', ({ deadLetters }) => deadLetters],
  postern_destination_down: ["Whether the destination's health is down.", ({ health }) => Number(health === 'down')],
  postern_circuit_open: [
    'Whether its circuit is open or half open.',
    ({ circuitState }) => Number(circuitState !== 'closed'),
  ],
};

/** Names hold no control characters, so JSON's escapes are Prometheus's. */
const labelsOf = (labels: Record<string, string>) =>
  Object.entries(labels)
    .map(([name, value]) => `${name}=${JSON.stringify(value.toWellFormed())}`)
    .join();

function lines<T>(gauges: Gauges<T>, series: [labels: Record<string, string>, source: T][], now: number) {
  return Object.entries(gauges).flatMap(([name, [help, read]]) => [
    `# HELP ${name} ${help}`,
    `# TYPE ${name} gauge`,
    ...series.flatMap(([labels, source]) => {
      const value = read(source, now);
      return value === undefined ? [] : `${name}{${labelsOf(labels)}} ${value}`;
    }),
  ]);
}

const metrics = operation({
  route: 'GET /metrics',
  summary: "A workspace's gauges in Prometheus's format",
  description: 'Read from the ledgers, so they hold while the log is down.',
  scope: 'metrics:read',
  query: z.strictObject(workspaceField),
  produces: PROMETHEUS_TYPE,
  async handle(context) {
    const { env, db, query, now } = context;
    const workspace = await findWorkspace(context, query.workspaceId);
    const { id, ledger, settings } = webhooks;
    const live = and(eq(webhooks.workspaceId, workspace.id), eq(webhooks.deleted, false));
    const rows = await db.select({ id, ledger, settings }).from(webhooks).where(live).orderBy(id);
    const read = async (row: (typeof rows)[number]): Promise<[Record<string, string>, LedgerStatus | undefined]> => [
      { webhook_id: row.id, webhook: row.settings.name },
      await askLedger(env, row.ledger, (stub) => stub.status()).catch(() => undefined),
    ];
    const byWebhook = await pMap(rows, read, { concurrency: runnerLimits.connections });
    const byDestination = byWebhook.flatMap(([labels, status]) =>
      Object.entries(status?.destinations ?? {}).map(
        ([destination, state]): [Record<string, string>, DestinationState] => [
          { ...labels, destination_id: destination },
          state,
        ],
      ),
    );
    const text = [...lines(destinationGauges, byDestination, now), ...lines(webhookGauges, byWebhook, now), ''].join(
      '\n',
    );
    return new Response(text, { headers: { ...INERT_HEADERS, 'content-type': PROMETHEUS_TYPE } });
  },
});

const stats = operation({
  route: 'GET /stats',
  summary: 'Counts and latency over time',
  scope: 'metrics:read',
  query: statsQuery,
  response: statsSchema,
  async handle(context) {
    const { workspace, filter } = await findLog(context, context.query);
    const from = filter.from ?? (filter.to ?? context.now) - DAY_MS;
    return withGaps(context.env, [workspace], { ...filter, from }, () =>
      readStats(context.env, context.background, workspace, filter, context.now),
    );
  },
});

const unaccepted = operation({
  route: 'GET /stats/unaccepted',
  summary: 'Find the webhooks whose calls were refused, dropped as repeats or rate limited',
  description: 'By whole minutes. Kept signed calls are left out, since `GET /events` lists them.',
  scope: 'metrics:read',
  query: unacceptedQuery,
  response: unacceptedSchema,
  async handle(context) {
    const { workspace, filter } = await findLog(context, context.query);
    return withGaps(context.env, [workspace], filter, () => readUnaccepted(context.env, workspace, filter));
  },
});

export const metricsOperations = [stats, unaccepted, metrics];
