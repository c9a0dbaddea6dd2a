// The log holds no bodies, so it names the candidates and their ledgers do the reading.
import pMap from 'p-map';
import type { z } from 'zod';
import type { EventSummary, searchQuery, searchResultSchema } from '../../core/api/event.ts';
import { eventIdOf, groupByLedger, type LedgerRef } from '../../core/ids.ts';
import { runnerLimits, searchLimits } from '../../core/limits.ts';
import { bodyContains } from '../../core/search.ts';
import type { WorkspaceRow } from '../../core/tables/settings.ts';
import { MiB } from '../../core/units.ts';
import { withBytes } from '../bodies.ts';
import type { Env } from '../env.ts';
import { askLedger } from '../ledgers.ts';
import { listEvents } from './events.ts';

/** A ledger has one thread, which its calls are waiting for. */
const EVENTS_PER_STEP = 200;
const BYTES_PER_STEP = 4 * MiB;

/** Whether each event's body holds the text; nothing for one that could not be read. */
async function scanStep(env: Env, events: readonly EventSummary[], text: string) {
  const verdicts = new Map<string, boolean | undefined>(events.map(({ id }) => [id, false]));
  const scanLedger = async ([ledger, refs]: [string, LedgerRef[]]) => {
    const note = (seq: number, verdict: boolean | undefined) => verdicts.set(eventIdOf(ledger, seq), verdict);
    const seqs = refs.map(({ seq }) => seq);
    const scan = await askLedger(env, ledger, (stub) => stub.scan(seqs, text));
    for (const seq of scan?.found ?? []) note(seq, true);
    for (const seq of scan?.unreadable ?? []) note(seq, undefined);
    for (const { seq, body, headers } of scan?.elsewhere ?? []) {
      note(
        seq,
        await withBytes(env, ledger, body, (bytes) => bodyContains(bytes, headers, text)).catch(() => undefined),
      );
    }
  };
  await pMap(groupByLedger('evt', events), scanLedger, { concurrency: runnerLimits.connections });
  return verdicts;
}

function nextStep(candidates: readonly EventSummary[], start: number): EventSummary[] {
  let bytes = 0;
  return candidates
    .slice(start, start + EVENTS_PER_STEP)
    .filter(({ sizeBytes }, index) => (bytes += sizeBytes) <= BYTES_PER_STEP || index === 0);
}

export async function searchBodies(
  env: Env,
  workspace: WorkspaceRow,
  query: z.output<typeof searchQuery>,
): Promise<z.output<typeof searchResultSchema>> {
  const most = searchLimits.eventsPerRequest;
  const candidates = await listEvents(env, workspace, query, { before: query.cursor, limit: most + 1 });
  const searchable = candidates.slice(0, most);
  const data: EventSummary[] = [];
  const unreadableEventIds: string[] = [];
  let searchedEvents = 0;
  let bytes = 0;

  while (searchedEvents < searchable.length && data.length < query.limit && bytes < searchLimits.bytesPerRequest) {
    const step = nextStep(searchable, searchedEvents);
    const verdicts = await scanStep(env, step, query.text);
    for (const event of step) {
      if (data.length === query.limit) break;
      searchedEvents += 1;
      bytes += event.sizeBytes;
      if (verdicts.get(event.id)) data.push(event);
      else if (verdicts.get(event.id) === undefined) unreadableEventIds.push(event.id);
    }
  }
  const last = searchedEvents < candidates.length ? candidates[searchedEvents - 1] : undefined;
  return {
    data,
    nextCursor: last?.id ?? null,
    searchedEvents,
    notSearchedBefore: last?.receivedAt ?? null,
    unreadableEventIds,
  };
}
