// One webhook's run fires another webhook: who may, how often, and what goes along.
import { eq, sql } from 'drizzle-orm';
import { LRUCache } from 'lru-cache';
import { toBytes } from '../../core/bytes.ts';
import { Refusal, unavailable } from '../../core/errors.ts';
import { type Caller, originOf } from '../../core/events/events.ts';
import { eventIdOf, parseLedgerId } from '../../core/ids.ts';
import type { HeaderMap } from '../../core/ingress/call.ts';
import { dedupKey } from '../../core/ingress/dedup.ts';
import type { LedgerSettings } from '../../core/ledger-settings.ts';
import { linkLimits, presets } from '../../core/limits.ts';
import type { Value } from '../../core/payloads/value.ts';
import { reasonToCut, withMeta } from '../../core/runs/guard.ts';
import { linkCalls } from '../../core/tables/flows.ts';
import { webhooks } from '../../core/tables/settings.ts';
import { MINUTE_MS } from '../../core/units.ts';
import { settingsDb } from '../database.ts';
import type { Env } from '../env.ts';
import { fire, type Firing } from '../events/fire.ts';
import { askLedger } from '../ledgers.ts';
import { settingsFor } from '../settings/cache.ts';
import type { Running } from './context.ts';

export type Cargo = { value: Value } | Pick<Firing, 'bytes' | 'headers'>;

export interface Calling extends Pick<Caller, 'type' | 'id' | 'waits'> {
  source: 'flow-link' | 'ai-tool' | 'flow-node' | 'chain';
  targetId: string;
  /** Tells this firing from every other of the run. */
  path: string;
  cargo: Cargo;
  /** The value of the header that is named after the source. */
  mark: string;
  /** A reason on the caller's own side not to fire. */
  objection?: string;
}

export type Called = { name: string } & (
  | { status: 'fired'; eventId: string }
  /** `cut` is the guard against loops and floods. `refused` is the target's doing. */
  | { status: 'cut' | 'refused'; reason: string }
);

export const DELETED = 'the webhook has been deleted';

const ledgers = new LRUCache<string, string>({ max: 5000 });

async function ledgerOf(env: Env, webhookId: string): Promise<string | undefined> {
  if (!ledgers.has(webhookId)) {
    const [row] = await settingsDb(env)
      .select({ ledger: webhooks.ledger })
      .from(webhooks)
      .where(eq(webhooks.id, webhookId));
    if (row) ledgers.set(webhookId, row.ledger);
  }
  return ledgers.get(webhookId);
}

async function overRate(env: Env, { id, preset }: LedgerSettings['organization']): Promise<string | undefined> {
  const most = presets[preset].linkCallsPerMinute;
  if (most === null) return undefined;
  const minute = Math.floor(Date.now() / MINUTE_MS);
  const [row] = await settingsDb(env)
    .insert(linkCalls)
    .values({ organizationId: id, minute, calls: 1 })
    .onConflictDoUpdate({
      target: linkCalls.organizationId,
      set: { minute: sql`max(minute, ${minute})`, calls: sql`iif(minute >= ${minute}, calls + 1, 1)` },
    })
    .returning();
  return (row?.calls ?? 0) > most ? `the ${preset} preset allows ${most} link calls a minute` : undefined;
}

async function overBudget(env: Env, correlationId: string, key: string): Promise<string | undefined> {
  const root = parseLedgerId('evt', correlationId);
  const share = dedupKey('job', key);
  if (!root || (await askLedger(env, root.ledger, (stub) => stub.spendOnDescendant(root.seq, share))) !== false) return;
  return `one event may set off at most ${linkLimits.descendants} others`;
}

/** Links and tools reach the whole organization, but only with consent. Nodes and chains stay in their workspace. */
const needsConsent = (source: Calling['source']) => source === 'flow-link' || source === 'ai-tool';

/** Whoever reads this run may have no access to another workspace, so a webhook there goes by its id. */
const nameFor = (own: LedgerSettings, target: LedgerSettings) =>
  target.workspace.id === own.workspace.id ? target.webhook.name : target.webhookId;

function objectionTo(own: LedgerSettings, source: Calling['source'], target: LedgerSettings): string | undefined {
  const near = needsConsent(source)
    ? target.organization.id === own.organization.id
    : target.workspace.id === own.workspace.id;
  if (!near || target.ofView) return 'the webhook is out of reach';
  if (!target.webhook.enabled) return `${nameFor(own, target)} is disabled`;
  if (needsConsent(source) && !target.webhook.internalCalls) return `${nameFor(own, target)} has internal calls off`;
  return undefined;
}

/** Throws only when Postern's own storage fails, and may then be called again. */
export async function callWebhook({ env, settings, event, runId }: Running, calling: Calling): Promise<Called> {
  const { source, targetId, cargo, type, id, waits } = calling;
  const ledger = await ledgerOf(env, targetId);
  const known = ledger && (await settingsFor(env, ledger));
  if (!ledger || !known) return { name: targetId, status: 'refused', reason: DELETED };
  const name = nameFor(settings, known);

  if (calling.objection) return { name, status: 'refused', reason: calling.objection };

  const key = runId + calling.path;
  const stack = [...(event.caller?.stack ?? []), settings.webhookId];
  const correlationId = event.caller?.correlationId ?? event.id;
  const overShare = async () =>
    (await overBudget(env, correlationId, key)) ??
    (needsConsent(source) ? await overRate(env, settings.organization) : undefined);
  // A call that its target is going to refuse must not use up what others could.
  const isRefused = objectionTo(settings, source, known) !== undefined;
  const reason =
    reasonToCut(stack, targetId, settings.organization.preset) ?? (isRefused ? undefined : await overShare());
  if (reason) return { name, status: 'cut', reason };

  const caller = { correlationId, type, id, runId, stack, waits, origin: originOf(event) };
  const marks: HeaderMap = { [`x-postern-${source}`]: calling.mark, 'x-postern-call-stack': stack.join(',') };
  const { bytes, headers } =
    'value' in cargo
      ? { bytes: toBytes(withMeta(cargo.value, source, caller)), headers: { 'content-type': 'application/json' } }
      : cargo;
  const fired = await fire(env, ledger, {
    source,
    key,
    bytes,
    caller,
    hops: event.hops,
    type: needsConsent(source) ? source : undefined,
    headers: { ...headers, ...marks },
    objection: (target) => objectionTo(settings, source, target),
  }).catch((error: unknown) => {
    throw error instanceof Refusal ? unavailable(`${name} cannot take events at the moment.`) : error;
  });
  if (fired.status === 'fired') return { name, status: 'fired', eventId: eventIdOf(ledger, fired.seq) };
  // The reason that `fire` gives has the target's name in it.
  const target = await settingsFor(env, ledger);
  return {
    name,
    status: 'refused',
    reason: target ? (objectionTo(settings, source, target) ?? `${name} refused it`) : DELETED,
  };
}
