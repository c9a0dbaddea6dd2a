// Cron's part: sends whose message or runner was lost, and those that are old.
import { and, eq, inArray, lt, sql } from 'drizzle-orm';
import { rowLimits } from '../../core/limits.ts';
import { type RowSendRow, rowSends, views } from '../../core/tables/rows.ts';
import { webhooks } from '../../core/tables/settings.ts';
import { DAY_MS, SECOND_MS } from '../../core/units.ts';
import { settingsDb } from '../database.ts';
import type { Env } from '../env.ts';
import { endIfOverdue, moveSend, wakeRowSend } from './job.ts';
import { progressOf } from './progress.ts';

const SENDS_PER_TICK = 50;
const EXPIRED_PER_TICK = 500;
const STALLED_MS = (rowLimits.readSeconds + 30) * SECOND_MS;

async function resume(env: Env, ledger: string, send: RowSendRow, now: number) {
  const { id, status, eventSeq } = send;
  if (await endIfOverdue(env, send, now)) return;
  const moved = await moveSend(env, id, status, { status: status === 'reading' ? 'queued' : status });
  if (moved) await (eventSeq === null ? wakeRowSend(env, id) : progressOf(env, ledger, moved));
}

export async function resumeRowSends(env: Env, now: number, untouchedSince = now - STALLED_MS) {
  // The statuses are spelled out, since SQLite uses a partial index only for literal values.
  const stalled = await settingsDb(env)
    .select({ send: rowSends, ledger: webhooks.ledger })
    .from(rowSends)
    .innerJoin(views, eq(views.id, rowSends.viewId))
    .innerJoin(webhooks, eq(webhooks.id, views.webhookId))
    .where(and(sql`${rowSends.status} IN ('queued', 'reading', 'sending')`, lt(rowSends.updatedAt, untouchedSince)))
    .orderBy(rowSends.updatedAt)
    .limit(SENDS_PER_TICK);
  for (const { send, ledger } of stalled) await resume(env, ledger, send, now);
}

export async function expireRowSends(env: Env, now: number) {
  const db = settingsDb(env);
  const oldest = db.select({ id: rowSends.id }).from(rowSends).orderBy(rowSends.id).limit(EXPIRED_PER_TICK);
  await db
    .delete(rowSends)
    .where(and(inArray(rowSends.id, oldest), lt(rowSends.createdAt, now - rowLimits.sendDays * DAY_MS)));
}
