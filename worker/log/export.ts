// A page of events in full. The log names them, and each ledger reads its part in one call.
import { base64 } from '@scure/base';
import pMap from 'p-map';
import type { Page } from '../../core/api/common.ts';
import type { EventExport } from '../../core/api/event-export.ts';
import type { EventSummary } from '../../core/api/event.ts';
import { eventIdOf, groupByLedger, type LedgerRef } from '../../core/ids.ts';
import { runnerLimits, searchLimits } from '../../core/limits.ts';
import type { EventWithBody } from '../../durable-objects/reads/batches.ts';
import type { Env } from '../env.ts';
import { askLedger } from '../ledgers.ts';

/** Whether the webhook of this event still exists. Throws if the caller may not read its events. */
type CheckAccess = (eventId: string) => Promise<boolean>;

/** By event id, until the limit on bytes is reached. Undefined stands for an event that is gone. */
async function readEvents(env: Env, listed: readonly EventSummary[], checkAccess: CheckAccess) {
  const read = new Map<string, EventWithBody | undefined>();
  let bytes = 0;
  async function readLedger([ledger, refs]: [string, LedgerRef[]]) {
    if (bytes >= searchLimits.batchBytes) return;
    const seqs = refs.map(({ seq }) => seq);
    const ids = seqs.map((seq) => eventIdOf(ledger, seq));
    const exists = await checkAccess(ids[0] ?? '');
    const batch = exists ? await askLedger(env, ledger, (stub) => stub.eventsWithBodies(seqs)) : undefined;
    for (const [index, id] of ids.slice(0, batch?.items.length).entries()) read.set(id, batch?.items[index]);
    bytes += batch?.bytes ?? 0;
  }
  // The first ledger has the first event, so every page gets on.
  await pMap(groupByLedger('evt', listed), readLedger, { concurrency: runnerLimits.connections });
  return read;
}

/** The page ends before the first event that was not read. */
export async function exportPage(env: Env, listed: Page<EventSummary>, checkAccess: CheckAccess): Promise<EventExport> {
  const read = await readEvents(env, listed.data, checkAccess);
  const page: EventExport = { data: [], nextCursor: null, goneEventIds: [] };
  for (const { id } of listed.data) {
    if (!read.has(id)) return page;
    page.nextCursor = id;
    const { event, body } = read.get(id) ?? {};
    const bodyBase64 = body && 'bytes' in body ? base64.encode(body.bytes) : null;
    if (event) page.data.push({ ...event, bodyBase64 });
    else page.goneEventIds.push(id);
  }
  return { ...page, nextCursor: listed.nextCursor };
}
