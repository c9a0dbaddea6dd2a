// The log holds no bodies, so it names the candidates and their ledgers do the reading.
import pMap from 'p-map';
import type { z } from 'zod';
import type { EventSummary, searchQuery, searchResultSchema } from '../../core/api/event.ts';
import { holdsText, searchableText } from '../../core/events/search.ts';
import { eventIdOf, groupByLedger, type LedgerRef } from '../../core/ids.ts';
import { payloadLimits, runnerLimits, searchLimits } from '../../core/limits.ts';
import type { WorkspaceRow } from '../../core/tables/settings.ts';
import { MiB } from '../../core/units.ts';
import type { Scan } from '../../durable-objects/reads/search.ts';
import type { Env } from '../env.ts';
import { withBytes } from '../events/bodies.ts';
import { askLedger } from '../ledgers.ts';
import { listEvents } from './events.ts';

/** A ledger has one thread, which its calls are waiting for. */
const EVENTS_PER_STEP = 200;
const BYTES_PER_STEP = 4 * MiB;

type Scanned = Awaited<ReturnType<typeof scanStep>>;

async function scanStep(env: Env, events: readonly EventSummary[], text: string) {
  const found = new Set<string>();
  const elsewhere = new Map<string, Scan['elsewhere'][number] & { ledger: string }>();
  const scanLedger = async ([ledger, refs]: [string, LedgerRef[]]) => {
    const seqs = refs.map(({ seq }) => seq);
    const scan = await askLedger(env, ledger, (stub) => stub.scan(seqs, text));
    for (const seq of scan?.found ?? []) found.add(eventIdOf(ledger, seq));
    for (const each of scan?.elsewhere ?? []) elsewhere.set(eventIdOf(ledger, each.seq), { ...each, ledger });
  };
  await pMap(groupByLedger('evt', events), scanLedger, { concurrency: runnerLimits.connections });
  return { found, elsewhere };
}

/** Whether the body holds the text, or nothing if it cannot be read; and its size once unpacked. */
async function judge(env: Env, { found, elsewhere }: Scanned, { id, sizeBytes }: EventSummary, text: string) {
  const left = elsewhere.get(id);
  if (!left) return { holds: found.has(id), size: sizeBytes };
  const unreadable = { holds: undefined, size: payloadLimits.parsedBytes };
  return withBytes(env, left.ledger, left.body, (bytes) => {
    const content = searchableText(bytes, left.headers);
    return content === undefined ? unreadable : { holds: holdsText(content, text), size: content.length };
  }).catch(() => unreadable);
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
    const scanned = await scanStep(env, step, query.text);
    for (const event of step) {
      if (data.length === query.limit || bytes >= searchLimits.bytesPerRequest) break;
      const { holds, size } = await judge(env, scanned, event, query.text);
      searchedEvents += 1;
      bytes += size;
      if (holds) data.push(event);
      else if (holds === undefined) unreadableEventIds.push(event.id);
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
