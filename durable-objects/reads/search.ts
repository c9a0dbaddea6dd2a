import { holdsText, searchableText } from '../../core/events/search.ts';
import type { HeaderMap } from '../../core/ingress/call.ts';
import type { Body } from '../protocol.ts';
import { storedBodyOf } from '../tables/arrivals.ts';
import type { Database } from '../tables/database.ts';

export interface Scan {
  found: number[];
  /** Bodies that are packed or in R2, which would hold up the ledger. The Worker searches those. */
  elsewhere: { seq: number; body: Body; headers: HeaderMap }[];
}

export function scanBodies(db: Database, seqs: readonly number[], text: string): Scan {
  const scan: Scan = { found: [], elsewhere: [] };
  for (const seq of seqs) {
    const { body, headers } = storedBodyOf(db, seq) ?? {};
    if (!body || !headers) continue;
    if ('key' in body || headers['content-encoding']) scan.elsewhere.push({ seq, body, headers });
    else if (holdsText(searchableText(body.bytes, headers) ?? '', text)) scan.found.push(seq);
  }
  return scan;
}
