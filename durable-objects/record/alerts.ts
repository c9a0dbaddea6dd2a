// An alert is a job that hands an event to the workspace's alert webhook.
import type { Alert } from '../../core/events/alerts.ts';
import { originOf } from '../../core/events/events.ts';
import type { DeliveryRef } from '../../core/ids.ts';
import type { SealedDestination } from '../../core/ledger-settings.ts';
import { unquotedReason } from '../../core/log/unquoted.ts';
import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from '../../core/units.ts';
import type { AlertLease } from '../protocol.ts';
import { callerOf, summaryOf } from '../tables/arrivals.ts';
import { type Database, stateSlot } from '../tables/database.ts';
import { countDeadLetters } from '../tables/deliveries.ts';
import { addJob, ALERTS, dueJobs, endJob, jobAt, lastOfKey, newJob, saveJob } from '../tables/jobs.ts';
import { settingsOf } from '../tables/settings.ts';
import { nextStamp } from '../tables/stamps.ts';

/**
 * `gatherMs` waits for more of the same, and `quietMs` lies between two of a kind. What comes meanwhile is grouped.
 * `burst` alerts may go out at once before the quiet time applies.
 */
const pacing: Record<Alert['type'], { orderingKey: string; gatherMs: number; quietMs: number; burst?: number }> = {
  'destination.down': { orderingKey: 'health', gatherMs: 0, quietMs: 15 * MINUTE_MS, burst: 3 },
  'destination.recovered': { orderingKey: 'health', gatherMs: 0, quietMs: 0 },
  'destination.paused': { orderingKey: 'paused', gatherMs: 0, quietMs: 0 },
  'delivery.dead_lettered': { orderingKey: 'dead', gatherMs: 5 * SECOND_MS, quietMs: 15 * MINUTE_MS },
  'run.failed': { orderingKey: 'runs', gatherMs: 5 * SECOND_MS, quietMs: 15 * MINUTE_MS },
  'webhook.bad_signatures': { orderingKey: 'signatures', gatherMs: 0, quietMs: HOUR_MS },
  'webhook.calls_not_kept': { orderingKey: 'not-kept', gatherMs: 0, quietMs: HOUR_MS },
  'webhook.storage_nearly_full': { orderingKey: 'storage', gatherMs: 0, quietMs: DAY_MS },
};

const LEASE_MS = 30 * SECOND_MS;

const quietUntilSlot = stateSlot<Record<string, number>>('quiet', {});

const kindOf = ({ type, destination }: Alert) => `${type}/${destination?.id ?? ''}`;

/** While a "down" is still unsent, further outages join it, and only the last one's recovery follows. */
function dropUnsentRecovery(db: Database, orderingKey: string, now: number) {
  const last = lastOfKey(db, ALERTS, orderingKey);
  if (last?.alert?.type === 'destination.recovered' && lastOfKey(db, ALERTS, orderingKey, 1)?.triedAt === 0)
    endJob(db, last, now);
}

export function raiseAlert(
  db: Database,
  type: Alert['type'],
  about: SealedDestination | null,
  detail: string,
  now: number,
) {
  const { alertLedger, ledger } = settingsOf(db);
  if (alertLedger === null || alertLedger === ledger) return;
  const { gatherMs, quietMs, burst = 1 } = pacing[type];
  const orderingKey = `${pacing[type].orderingKey}/${about?.id ?? ''}`;
  if (type === 'destination.down') dropUnsentRecovery(db, orderingKey, now);
  const last = lastOfKey(db, ALERTS, orderingKey);
  const unsent = last?.triedAt === 0 ? last : undefined;

  if (unsent?.alert?.type === type) {
    saveJob(db, { ...unsent, alert: { ...unsent.alert, detail, count: unsent.alert.count + 1 } });
    return;
  }

  const alert = { type, destination: about && { id: about.id, name: about.name }, detail, count: 1, firstAt: now };
  const dueAt = Math.max(now + gatherMs, (quietUntilSlot.get(db)[kindOf(alert)] ?? 0) - (burst - 1) * quietMs);
  addJob(db, { ...newJob({ seq: nextStamp(db, now), n: 0 }, ALERTS, orderingKey, now), dueAt, alert });
}

/** An alert may be linked on to other webhooks, where its trouble must not raise the next one. */
export function descendsFromAlert(db: Database, seq: number): boolean {
  const arrival = summaryOf(db, seq);
  return arrival !== undefined && originOf({ source: arrival.source, caller: callerOf(arrival) }) === 'alert';
}

export function announceDeadLetter(
  db: Database,
  seq: number,
  destination: SealedDestination,
  reason: string,
  now: number,
) {
  if (!descendsFromAlert(db, seq))
    raiseAlert(db, 'delivery.dead_lettered', destination, `Latest reason: ${unquotedReason(reason)}`, now);
}

/** Leaves out the dead letters that were redelivered or dismissed while their alert waited. */
function upToDate(db: Database, alert: Alert): Alert {
  if (alert.type !== 'delivery.dead_lettered' || !alert.destination) return alert;
  return { ...alert, count: countDeadLetters(db, alert.destination.id, alert.firstAt, alert.count) };
}

function extendQuietTime(db: Database, alert: Alert, now: number) {
  const quiet = Object.fromEntries(Object.entries(quietUntilSlot.get(db)).filter(([, until]) => until > now));
  quietUntilSlot.set(db, { ...quiet, [kindOf(alert)]: (quiet[kindOf(alert)] ?? now) + pacing[alert.type].quietMs });
}

/** Claiming only puts the job off. Its id makes a second hand-over a repeat, so it needs no token. */
export function claimAlerts(db: Database, now: number): AlertLease[] {
  return dueJobs(db, ALERTS, now, 1).flatMap((job) => {
    const { seq, n } = job;
    if (!job.alert) throw new Error('An alert job has no alert.');
    const alert = upToDate(db, job.alert);
    if (alert.count === 0) {
      settleAlert(db, job, now);
      return [];
    }
    if (job.triedAt === 0) extendQuietTime(db, alert, now);

    const expiresAt = now + Math.min(LEASE_MS * 2 ** job.postponements, HOUR_MS);
    saveJob(db, { ...job, dueAt: expiresAt, triedAt: now, postponements: job.postponements + 1 });
    return { kind: 'alert', job: { seq, n }, alert, settingsVersion: settingsOf(db).version, expiresAt };
  });
}

export function settleAlert(db: Database, ref: DeliveryRef, now: number) {
  const job = jobAt(db, ref);
  if (job) endJob(db, job, now);
}
