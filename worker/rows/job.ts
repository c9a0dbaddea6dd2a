// A send is read once, frozen in R2 and handed to its view's ledger, which delivers it like any event.
// Each step is a conditional write, so a repeated message, a crash or a cancel cannot make two documents of one send.
import { and, eq } from 'drizzle-orm';
import type { SendStatus } from '../../core/api/row-send.ts';
import type { Bytes } from '../../core/bytes.ts';
import { Refusal } from '../../core/errors.ts';
import { newObjectKey } from '../../core/ids.ts';
import type { LedgerSettings } from '../../core/ledger-settings.ts';
import { rowLimits } from '../../core/limits.ts';
import { dataSources, type RowSendRow, rowSends, type SendOrder, views } from '../../core/tables/rows.ts';
import { webhooks } from '../../core/tables/settings.ts';
import { MINUTE_MS } from '../../core/units.ts';
import { settingsDb } from '../database.ts';
import type { Env } from '../env.ts';
import { BodyMissing, withBytes } from '../events/bodies.ts';
import { fire } from '../events/fire.ts';
import { reserve } from '../events/memory.ts';
import { readDocument } from './read-document.ts';
import { withSource } from './sources.ts';

/** A reservation counts a large body twice. A reading holds it as the database's reply, as rows and as bytes. */
const COPIES = 1.5;
const ROOM_HELD_MS = 2 * MINUTE_MS;

export const wakeRowSend = (env: Env, rowSendId: string) => env.ROWS_QUEUE.send({ rowSendId });

/** Gives the send as changed, or nothing if it had moved on from that status. */
export async function moveSend(env: Env, id: string, from: SendStatus, changes: Partial<RowSendRow>) {
  const update = settingsDb(env)
    .update(rowSends)
    .set({ updatedAt: Date.now(), ...changes });
  return (await update.where(and(eq(rowSends.id, id), eq(rowSends.status, from))).returning())[0];
}

/** Gives whether it was too late for this send to be read. It has then failed. */
export async function endIfOverdue(env: Env, { id, status, order, createdAt }: RowSendRow, now: number) {
  if (status === 'sending' || now < (order?.resentAt ?? createdAt) + rowLimits.startMinutes * MINUTE_MS) return false;
  const reason = `Postern could not read the rows within ${rowLimits.startMinutes} minutes. Nothing was sent.`;
  await moveSend(env, id, status, { status: 'failed', reason });
  return true;
}

async function load(env: Env, id: string) {
  const [job] = await settingsDb(env)
    .select({ send: rowSends, view: views, source: dataSources, ledger: webhooks.ledger })
    .from(rowSends)
    .innerJoin(views, eq(views.id, rowSends.viewId))
    .innerJoin(dataSources, eq(dataSources.id, views.dataSourceId))
    .innerJoin(webhooks, eq(webhooks.id, views.webhookId))
    .where(eq(rowSends.id, id));
  return job;
}

type Job = NonNullable<Awaited<ReturnType<typeof load>>>;

class NoRoom extends Error {}

/** Leaves the send with its document frozen, ended, or queued again. */
async function freeze(env: Env, { send, view, source, ledger }: Job, order: SendOrder) {
  const move = (changes: Partial<RowSendRow>) => moveSend(env, send.id, 'reading', changes);
  let release = () => {};
  const makeRoom = async (bytes: number) => {
    release = await reserve('outgoing', 'rows', COPIES * bytes, ROOM_HELD_MS).catch(() => Promise.reject(new NoRoom()));
  };
  try {
    const { document, rowCount, missing } = await withSource(
      env,
      source,
      (reader) => readDocument(reader, view, send, order, makeRoom),
      rowLimits.readSeconds,
    );
    const counts = {
      rowCount,
      missingCount: missing.length,
      missingKeys: missing.slice(0, rowLimits.missingKeysListed),
    };
    if (!document) return await move({ ...counts, status: 'nothing_to_send', order: null });
    // Under the ledger's prefix, whose sweep removes it if nothing else does.
    const objectKey = newObjectKey(ledger, Date.now());
    await env.BODIES.put(objectKey, document);
    return await move({ ...counts, status: 'sending', sizeBytes: document.length, objectKey });
  } catch (error) {
    if (error instanceof NoRoom) {
      if (await move({ status: 'queued' })) await wakeRowSend(env, send.id);
    } else if (error instanceof Refusal) {
      const isFinal = error.code === 'payload_too_large' || error.code === 'invalid_input';
      await move({ reason: error.message, ...(isFinal ? { status: 'refused', order: null } : { status: 'failed' }) });
    } else throw error;
    return undefined;
  } finally {
    release();
  }
}

async function handOver(env: Env, ledger: string, { id, test, destinationId, objectKey, sizeBytes }: RowSendRow) {
  if (!objectKey) return;
  const headers = {
    'content-type': 'application/json',
    'postern-delivery-id': id,
    ...(test && { 'postern-test': 'true' }),
  };
  const type = test ? 'rows.test' : 'rows.sent';
  // It would wait, and arrive when nobody expects it.
  const objection = ({ destinations }: LedgerSettings) =>
    destinations.some((each) => each.id === destinationId && each.paused) ? 'the destination is paused' : undefined;
  const fireWith = (bytes: Bytes) =>
    fire(env, ledger, { source: 'rows', key: id, type, bytes, headers, destinationId, objection });
  const fired = await withBytes(env, ledger, { key: objectKey, size: sizeBytes ?? 0 }, fireWith).catch(
    (error: unknown) => {
      if (error instanceof BodyMissing) return { status: 'refused', reason: error.message } as const;
      throw error;
    },
  );
  const outcome =
    fired.status === 'fired'
      ? { eventSeq: fired.seq, order: null }
      : ({ status: 'failed', reason: fired.reason } as const);
  await settingsDb(env)
    .update(rowSends)
    .set({ ...outcome, objectKey: null, updatedAt: Date.now() })
    .where(and(eq(rowSends.id, id), eq(rowSends.objectKey, objectKey)));
  await env.BODIES.delete(objectKey);
}

/** Throws on a fault of Postern's own, and cron then resumes it. */
export async function runRowSend(env: Env, id: string) {
  const claimed = await moveSend(env, id, 'queued', { status: 'reading' });
  if (claimed && (await endIfOverdue(env, claimed, Date.now()))) return;
  const job = await load(env, id);
  const send = job && (claimed?.order ? await freeze(env, job, claimed.order) : job.send);
  if (job && send) await handOver(env, job.ledger, send);
}
