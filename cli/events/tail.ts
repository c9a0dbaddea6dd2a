import { setTimeout as sleep } from 'node:timers/promises';
import type { EventSummary } from '../../core/api/event.ts';
import { SECOND_MS } from '../../core/units.ts';
import type { Client, Query } from '../client.ts';
import { CliError } from '../errors.ts';
import { note } from '../output.ts';

/** Webhooks reach the log each at its own pace, so an event may show up after newer ones. */
const LOOK_BACK_MS = 40 * SECOND_MS;

/** Yields the last few events, then each new one, and a recent one again when its status changes. */
export async function* followEvents(client: Client, filter: Query, last: number) {
  const latest = await client.list<EventSummary>('/events', filter, last + 1);
  const floor = latest[last]?.id ?? '';
  let known = new Map<string, string>();
  let recent = latest.slice(0, last);
  // Only the server's times are used, since this machine's clock may differ.
  let newestAt = latest[0]?.receivedAt;

  for (let isLost = false; ; await sleep(SECOND_MS)) {
    for (const event of recent.toReversed()) {
      if (event.id > floor && known.get(event.id) !== event.status) yield { event, isNew: !known.has(event.id) };
    }
    known = new Map(recent.map(({ id, status }) => [id, status]));
    newestAt = recent[0]?.receivedAt ?? newestAt;
    try {
      const from = newestAt && new Date(Date.parse(newestAt) - LOOK_BACK_MS).toISOString();
      recent = await client.list('/events', { ...filter, from });
      if (isLost) note('Connected again.');
      isLost = false;
    } catch (error) {
      if (!(error instanceof CliError && error.failure === 'unavailable')) throw error;
      if (!isLost) note(`${error.message} Trying again.`);
      isLost = true;
    }
  }
}
