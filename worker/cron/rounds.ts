import { eq } from 'drizzle-orm';
import { rounds } from '../../core/tables/settings.ts';
import { settingsDb } from '../database.ts';
import type { Env } from '../env.ts';

/**
 * Takes one step of a walk that spans many ticks, and starts the walk again once `everyMs` has passed.
 * `step` gives where to go on from, or nothing at the end.
 */
export async function stepRound(
  env: Env,
  name: string,
  everyMs: number,
  now: number,
  step: (after: string) => Promise<string | undefined>,
) {
  const db = settingsDb(env);
  const [round] = await db.select().from(rounds).where(eq(rounds.name, name));
  if (round?.cursor === null && now < round.startedAt + everyMs) return;
  const cursor = (await step(round?.cursor ?? '')) ?? null;
  // A walk that always starts again, and fits into one step, has nothing to remember.
  if (everyMs === 0 && cursor === null && !round?.cursor) return;
  const next = { cursor, startedAt: round?.cursor ? round.startedAt : now };
  await db
    .insert(rounds)
    .values({ name, ...next })
    .onConflictDoUpdate({ target: rounds.name, set: next });
}
