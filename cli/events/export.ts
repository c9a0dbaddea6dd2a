import { isUtf8 } from 'node:buffer';
import { pMapIterable } from 'p-map';
import type { Event, EventSummary } from '../../core/api/event.ts';
import { ApiError, type Client, type Query } from '../client.ts';
import { note, printJsonLine } from '../output.ts';
import { startProgress } from '../progress.ts';
import { counted } from '../views/parts.ts';

const CONCURRENCY = 6;

function unlessGone(error: unknown): undefined {
  if (!(error instanceof ApiError && error.status === 404)) throw error;
}

/** The body stays text, so that no digit of it changes. */
async function bodyOf(client: Client, id: string) {
  const response = await client.send('GET', `/events/${id}/body`).catch(unlessGone);
  if (!response) return { body: null };
  const bytes = Buffer.from(await response.arrayBuffer());
  return isUtf8(bytes) ? { body: bytes.toString() } : { bodyBase64: bytes.toString('base64') };
}

export async function exportEvents(
  client: Client,
  filter: Query,
  { limit, summary }: { limit: number; summary?: boolean },
) {
  async function inFull({ id }: EventSummary) {
    const [event, body] = await Promise.all([client.get<Event>(`/events/${id}`).catch(unlessGone), bodyOf(client, id)]);
    if (!event) note(`${id} expired or was erased before it could be read.`);
    return event && { ...event, ...body };
  }

  const summaries = client.each<EventSummary>('/events', filter, limit);
  const progress = process.stdout.isTTY ? undefined : startProgress();
  let count = 0;
  for await (const event of summary ? summaries : pMapIterable(summaries, inFull, { concurrency: CONCURRENCY })) {
    if (!event) continue;
    printJsonLine(event);
    progress?.update(counted(++count, 'event'));
  }
  progress?.clear();
  if (progress) note(`Exported ${counted(count, 'event')}.`);
}
