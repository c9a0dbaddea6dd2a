import type { z } from 'zod';
import type { EventSummary, searchResultSchema } from '../../core/api/event.ts';
import type { Client, Query } from '../client.ts';
import { note } from '../output.ts';
import { startProgress } from '../progress.ts';
import { counted } from '../views/parts.ts';

/** One request scans only so far, so this goes on until it has enough or the events run out. */
export async function searchEvents(client: Client, query: Query, limit: number): Promise<EventSummary[]> {
  const found: EventSummary[] = [];
  const unreadable: string[] = [];
  const progress = startProgress();
  let searched = 0;
  let cursor: string | undefined;
  do {
    const page = await client.get<z.output<typeof searchResultSchema>>('/events/search', { ...query, cursor });
    found.push(...page.data);
    unreadable.push(...page.unreadableEventIds);
    searched += page.searchedEvents;
    cursor = page.nextCursor ?? undefined;
    progress.update(`Found ${found.length} in ${counted(searched, 'event')}`);
  } while (cursor && found.length < limit);
  progress.clear();
  if (unreadable.length > 0) note(`These bodies could not be searched: ${unreadable.join(', ')}`);
  return found.slice(0, limit);
}
