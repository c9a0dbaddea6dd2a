import { holdsText, searchableText } from '../../core/events/search.ts';
import type { HeaderMap } from '../../core/ingress/call.ts';
import type { Body } from '../protocol.ts';
import { type BodyColumns, bodyOf } from '../tables/bodies.ts';
import type { Database } from '../tables/database.ts';

export interface Scan {
  found: number[];
  /** Bodies that are packed or in R2, which would hold up the ledger. The Worker searches those. */
  elsewhere: { seq: number; body: Body; headers: HeaderMap }[];
}

export function scanBodies(db: Database, seqs: readonly number[], text: string): Scan {
  const scan: Scan = { found: [], elsewhere: [] };
  for (const seq of seqs) {
    const query = 'SELECT size, objectKey, headers, bytes FROM arrivals WHERE seq = ? AND expired = 0';
    const row = db.first<BodyColumns & { headers: string }>(query, seq);
    const body = row && bodyOf(row);
    if (!body) continue;
    const headers = JSON.parse(row.headers) as HeaderMap;
    if ('key' in body || headers['content-encoding']) scan.elsewhere.push({ seq, body, headers });
    else if (holdsText(searchableText(body.bytes, headers) ?? '', text)) scan.found.push(seq);
  }
  return scan;
}
