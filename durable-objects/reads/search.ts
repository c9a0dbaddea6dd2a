import type { HeaderMap } from '../../core/call.ts';
import { bodyContains } from '../../core/search.ts';
import { type BodyColumns, bodyOf } from '../bodies.ts';
import type { Body } from '../protocol.ts';
import type { Store } from '../store.ts';

export interface Scan {
  found: number[];
  unreadable: number[];
  /** Bodies in R2, which the Worker searches within its memory budget. */
  elsewhere: { seq: number; body: Body; headers: HeaderMap }[];
}

export function scanBodies(store: Store, seqs: readonly number[], text: string): Scan {
  const scan: Scan = { found: [], unreadable: [], elsewhere: [] };
  for (const seq of seqs) {
    const query = 'SELECT size, objectKey, headers, bytes FROM arrivals WHERE seq = ? AND expired = 0';
    const row = store.first<BodyColumns & { headers: string }>(query, seq);
    const body = row && bodyOf(row);
    if (!body) continue;
    const headers = JSON.parse(row.headers) as HeaderMap;
    const contains = 'bytes' in body ? bodyContains(body.bytes, headers, text) : null;
    if (contains === null) scan.elsewhere.push({ seq, body, headers });
    else if (contains === undefined) scan.unreadable.push(seq);
    else if (contains) scan.found.push(seq);
  }
  return scan;
}
