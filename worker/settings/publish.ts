// A change commits in D1 with a pending mark on each webhook that it touches, and holds once their ledgers have it.
import { and, eq, inArray, or, type SQL, sql } from 'drizzle-orm';
import type { BatchItem, BatchResponse } from 'drizzle-orm/batch';
import pMap from 'p-map';
import { unavailable } from '../../core/errors.ts';
import { runnerLimits } from '../../core/limits.ts';
import { flowLinks, flows, sealedFlowKeys } from '../../core/tables/flows.ts';
import { destinations, webhooks } from '../../core/tables/settings.ts';
import { listOf, settingsDb } from '../database.ts';
import type { Env } from '../env.ts';
import { askLedger } from '../ledgers.ts';
import { readSnapshots } from './snapshot.ts';

const WEBHOOKS_PER_READ = 50;

export type Statement = BatchItem<'sqlite'>;

/** Deletes the rows that refer to these webhooks. */
export function deletePartsOf(env: Env, webhookIds: readonly string[]) {
  const db = settingsDb(env);
  const ids = listOf(webhookIds);
  return [
    db.delete(destinations).where(inArray(destinations.webhookId, ids)),
    db.delete(flows).where(inArray(flows.webhookId, ids)),
    db.delete(sealedFlowKeys).where(inArray(sealedFlowKeys.webhookId, ids)),
    db.delete(flowLinks).where(or(inArray(flowLinks.sourceId, ids), inArray(flowLinks.targetId, ids))),
  ];
}

/** Gives whether every ledger took its settings. Those that did not stay pending. */
export async function publish(env: Env, webhookIds: readonly string[]): Promise<boolean> {
  const db = settingsDb(env);
  let complete = true;
  for (let start = 0; start < webhookIds.length; start += WEBHOOKS_PER_READ) {
    const snapshots = await readSnapshots(env, webhookIds.slice(start, start + WEBHOOKS_PER_READ));
    const taken: [id: string, version: number][] = [];
    const hand = (snapshot: (typeof snapshots)[number]) =>
      askLedger(env, snapshot.ledger, (ledger) => ledger.configure(snapshot)).then(
        () => void taken.push([snapshot.webhookId, snapshot.version]),
        (error: unknown) => console.error('A ledger did not take its settings.', error),
      );
    await pMap(snapshots, hand, { concurrency: runnerLimits.connections });
    complete &&= taken.length === snapshots.length;

    const current = sql`(id, version) IN (SELECT value ->> 0, value ->> 1 FROM json_each(${JSON.stringify(taken)}))`;
    const deleted = snapshots.filter((snapshot) => 'deleted' in snapshot).map(({ webhookId }) => webhookId);
    await db.batch([
      db.update(webhooks).set({ pending: false }).where(current),
      // A request that overlapped the deletion may have added one.
      ...(deleted.length > 0 ? deletePartsOf(env, deleted) : []),
      db.delete(webhooks).where(and(current, eq(webhooks.deleted, true))),
    ]);
  }
  return complete;
}

/** Commits the statements, and returns once the ledgers of the `touched` webhooks act on the change. */
export async function commit<const T extends readonly Statement[]>(
  env: Env,
  statements: T,
  touched: SQL | undefined,
): Promise<BatchResponse<T>> {
  const db = settingsDb(env);
  const mark = db
    .update(webhooks)
    .set({ version: sql`version + 1`, pending: true })
    .where(touched ?? sql`false`)
    .returning({ id: webhooks.id });
  const batch: Statement[] = [...statements, mark];
  const results = await db.batch(batch as [Statement, ...Statement[]]);
  const marked = (results.pop() as { id: string }[]).map(({ id }) => id);
  if (!(await publish(env, marked))) {
    throw unavailable('The change is saved, but not yet in effect everywhere. It will be within a minute or two.');
  }
  return results as unknown as BatchResponse<T>;
}
