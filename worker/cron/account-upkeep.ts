import { lte } from 'drizzle-orm';
import { accountLimits } from '../../core/limits.ts';
import { auditEntries, idempotencyKeys, links, passwordTries, sessions } from '../../core/tables/accounts.ts';
import { DAY_MS } from '../../core/units.ts';
import { settingsDb } from '../database.ts';
import type { Env } from '../env.ts';
import { deleteMany } from './purge.ts';

export async function expireAccountRows(env: Env, now: number) {
  const db = settingsDb(env);
  for (const table of [sessions, links, passwordTries, idempotencyKeys])
    await deleteMany(db, table, lte(table.expiresAt, now));
  await deleteMany(db, auditEntries, lte(auditEntries.createdAt, now - accountLimits.auditLogDays * DAY_MS));
}
