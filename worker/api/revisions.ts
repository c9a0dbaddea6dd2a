import { Refusal } from '../../core/errors.ts';
import type { PrincipalContext } from '../auth/context.ts';

const MOST_TRIES = 20;

/** Repeats a read, change and conditional write until no other change came between. `change` gives nothing if one did. */
export async function withoutLostUpdate<T>(change: () => Promise<T | undefined>): Promise<T> {
  for (let tries = 0; tries < MOST_TRIES; tries++) {
    const changed = await change();
    if (changed) return changed;
  }
  throw new Refusal('conflict', 'Too many changes are being made to this at once. Try again.');
}

export function checkRevision({ request }: PrincipalContext, revision: number) {
  const expected = request.headers
    .get('if-match')
    ?.replace(/^W\/|"/g, '')
    .trim();
  if (expected === undefined || expected === '*' || expected === String(revision)) return;
  throw new Refusal('changed_meanwhile', `Someone has changed this since you read it; it is at revision ${revision}.`);
}
