import { isUtf8 } from 'node:buffer';
import { once } from 'node:events';
import { pMapIterable } from 'p-map';
import type { EventExport } from '../../core/api/event-export.ts';
import type { EventSummary } from '../../core/api/event.ts';
import { ApiError, type Client, type Query } from '../client.ts';
import { note, printJsonLine } from '../output.ts';
import { startProgress } from '../progress.ts';
import { counted } from '../views/parts.ts';

const CONCURRENCY = 6;

function unlessGone(error: unknown): undefined {
  if (!(error instanceof ApiError && error.status === 404)) throw error;
}

async function downloadBody(client: Client, id: string) {
  const response = await client.send('GET', `/events/${id}/body`).catch(unlessGone);
  return response && Buffer.from(await response.arrayBuffer());
}

/** The body stays text, so that no digit of it changes. */
async function withBody(client: Client, { bodyBase64, ...event }: EventExport['data'][number]) {
  const bytes = bodyBase64 === null ? await downloadBody(client, event.id) : Buffer.from(bodyBase64, 'base64');
  if (!bytes) return { ...event, body: null };
  return isUtf8(bytes) ? { ...event, body: bytes.toString() } : { ...event, bodyBase64: bytes.toString('base64') };
}

async function* fullEvents(client: Client, filter: Query, limit: number) {
  for await (const { data, goneEventIds } of client.pages<EventExport>('/events/export', filter, limit)) {
    for (const id of goneEventIds) note(`${id} expired or was erased before it could be read.`);
    yield* pMapIterable(data, (event) => withBody(client, event), { concurrency: CONCURRENCY });
  }
}

export async function exportEvents(
  client: Client,
  filter: Query,
  { limit, summary }: { limit: number; summary?: boolean },
) {
  const events = summary ? client.each<EventSummary>('/events', filter, limit) : fullEvents(client, filter, limit);
  const progress = process.stdout.isTTY ? undefined : startProgress();
  let count = 0;
  for await (const event of events) {
    printJsonLine(event);
    // Or else a slow reader would leave the whole export in memory.
    if (process.stdout.writableNeedDrain) await once(process.stdout, 'drain');
    progress?.update(counted(++count, 'event'));
  }
  progress?.clear();
  if (progress) note(`Exported ${counted(count, 'event')}.`);
}
