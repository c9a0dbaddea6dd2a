import { and, eq } from 'drizzle-orm';
import pMap from 'p-map';
import { pageOf, pageQuery } from '../../../core/api/common.ts';
import {
  isUnfinished,
  newRowSendSchema,
  type RowSelection,
  rowSendSchema,
  testSendSchema,
} from '../../../core/api/row-send.ts';
import type { Key, ViewSettings } from '../../../core/api/view.ts';
import { invalidInput, Refusal } from '../../../core/errors.ts';
import { newId } from '../../../core/ids.ts';
import { runnerLimits } from '../../../core/limits.ts';
import { notAColumn } from '../../../core/rows/query.ts';
import { type RowSendRow, rowSends } from '../../../core/tables/rows.ts';
import type { WebhookRow } from '../../../core/tables/settings.ts';
import type { PrincipalContext } from '../../auth/context.ts';
import { ledgerAt } from '../../ledgers.ts';
import { findSend, findView } from '../../rows/find.ts';
import { moveSend, wakeRowSend } from '../../rows/job.ts';
import { deliveryOfSend, progressOf } from '../../rows/progress.ts';
import { present } from '../find.ts';
import { newestFirst } from '../newest-first.ts';
import { operation } from '../operation.ts';
import { refuseIfAny } from '../settings-checks.ts';
import { viewWebhook } from '../webhook-views.ts';

/** A send to a paused destination would wait, and arrive when nobody expects it. */
async function refuseUnlessOpen(context: PrincipalContext, webhook: WebhookRow, id: string) {
  const destination = (await viewWebhook(context, webhook)).destinations.find((each) => each.id === id);
  if (!destination) throw invalidInput([{ path: 'destinationId', message: 'is not a destination of this view' }]);
  const { name, enabled, paused, pausedReason } = destination;
  if (!enabled) throw new Refusal('conflict', `${name} is disabled. Enable it first.`);
  if (paused)
    throw new Refusal('conflict', `${name} is paused${pausedReason ? `: ${pausedReason}` : ''}. Resume it first.`);
}

/** What can be told without asking the database. The job checks the rest. */
const unknownColumns = ({ columns }: ViewSettings, { filter = [] }: RowSelection) =>
  filter.flatMap(({ column }, index) =>
    columns.includes(column) ? [] : { path: `filter[${index}].column`, message: notAColumn(column, 'this view') },
  );

const distinct = (keys: Key[]) => [...new Map(keys.map((key) => [JSON.stringify([key].flat()), key])).values()];

const wake = ({ env }: PrincipalContext, id: string) =>
  wakeRowSend(env, id).catch((error: unknown) => console.error('A row send is left for cron to start.', error));

async function start(context: PrincipalContext, destinationId: string, selection: RowSelection, test: boolean) {
  const { env, db, principal, now } = context;
  const { view, webhook } = await findView(context, context.id);
  refuseIfAny(unknownColumns(view.settings, selection));
  await refuseUnlessOpen(context, webhook, destinationId);
  const id = newId('send', now);
  const order = { view: view.settings, selection: { ...selection, keys: selection.keys && distinct(selection.keys) } };
  const work =
    selection.keys?.length === 0
      ? ({ status: 'nothing_to_send', rowCount: 0 } as const)
      : ({ status: 'queued', order } as const);
  const [send] = await db
    .insert(rowSends)
    .values({
      id,
      viewId: view.id,
      destinationId,
      test,
      ...work,
      createdBy: principal.actor,
      createdAt: now,
      updatedAt: now,
    })
    .returning();
  if (work.status === 'queued') await wake(context, id);
  return progressOf(env, webhook.ledger, present(send, 'row send'));
}

async function current(context: PrincipalContext) {
  const { send, webhook } = await findSend(context);
  return progressOf(context.env, webhook.ledger, send);
}

/** With the view as it is now, so that a column or a row that was taken out of it since does not go out. */
async function readAgain(context: PrincipalContext, { id, viewId, status, order }: RowSendRow) {
  if (status !== 'failed' || !order) throw new Refusal('conflict', 'This send has no document. Start a new send.');
  const { view } = await findView(context, viewId);
  const queued = await moveSend(context.env, id, 'failed', {
    status: 'queued',
    order: { view: view.settings, selection: order.selection, resentAt: context.now },
    reason: null,
    rowCount: null,
    sizeBytes: null,
    missingCount: 0,
    missingKeys: [],
  });
  if (queued) await wake(context, id);
}

async function redeliver({ env }: PrincipalContext, ledger: string, eventSeq: number) {
  const answer = await ledgerAt(env, ledger).act('redeliver', deliveryOfSend(eventSeq));
  if (typeof answer !== 'object') throw new Refusal('conflict', 'Its document is no longer kept. Start a new send.');
}

const create = operation({
  route: 'POST /views/{id}/sends',
  summary: 'Send rows to a destination of the view',
  description: 'It answers at once with the job, which then reads the rows and sends them as one document.',
  scope: 'rows:send',
  action: 'row-send.create',
  body: newRowSendSchema,
  response: rowSendSchema,
  status: 202,
  handle({ body: { destinationId, ...selection }, ...context }) {
    return start(context, destinationId, selection, false);
  },
});

const test = operation({
  route: 'POST /views/{id}/test',
  summary: 'Send one made-up row',
  description: "It has the view's columns, and the header `Postern-Test: true`.",
  scope: 'rows:send',
  body: testSendSchema,
  response: rowSendSchema,
  status: 202,
  handle: (context) => start(context, context.body.destinationId, {}, true),
});

const list = operation({
  route: 'GET /views/{id}/sends',
  summary: "List a view's sends",
  scope: 'rows:read',
  query: pageQuery.extend({ destinationId: testSendSchema.shape.destinationId.optional() }),
  response: pageOf(rowSendSchema),
  async handle(context) {
    const { env, id, query } = context;
    const { webhook } = await findView(context, id);
    const toIt = query.destinationId ? eq(rowSends.destinationId, query.destinationId) : undefined;
    const page = await newestFirst(context, rowSends, and(eq(rowSends.viewId, id), toIt));
    const concurrency = runnerLimits.connections;
    return { ...page, data: await pMap(page.data, (send) => progressOf(env, webhook.ledger, send), { concurrency }) };
  },
});

const read = operation({
  route: 'GET /row-sends/{id}',
  summary: "Read a send's progress, with every attempt",
  scope: 'rows:read',
  response: rowSendSchema,
  handle: current,
});

const resend = operation({
  route: 'POST /row-sends/{id}/resend',
  summary: 'Send again under the same id',
  description:
    'The same bytes, whatever has become of the rows since. A send that failed before it had a document reads its selection again.',
  scope: 'rows:send',
  response: rowSendSchema,
  async handle(context) {
    const { send, webhook } = await findSend(context);
    await refuseUnlessOpen(context, webhook, send.destinationId);
    await (send.eventSeq === null ? readAgain(context, send) : redeliver(context, webhook.ledger, send.eventSeq));
    return current(context);
  },
});

const cancel = operation({
  route: 'POST /row-sends/{id}/cancel',
  summary: 'Stop a send',
  description: 'An attempt that is under way runs to its end.',
  scope: 'rows:send',
  response: rowSendSchema,
  async handle(context) {
    const { env, id } = context;
    const { status } = await current(context);
    if (!isUnfinished(status)) throw new Refusal('conflict', 'It has ended, so there is nothing to cancel.');
    const stop = (from: 'queued' | 'reading') => moveSend(env, id, from, { status: 'cancelled', order: null });
    if (!((await stop('queued')) ?? (await stop('reading')))) {
      const { send, webhook } = await findSend(context);
      if (send.eventSeq === null) throw new Refusal('conflict', 'It has just moved on. Try again in a moment.');
      await ledgerAt(env, webhook.ledger).act('cancel', deliveryOfSend(send.eventSeq));
    }
    return current(context);
  },
});

export const rowSendOperations = [create, test, list, read, resend, cancel];
