// Fires a webhook's schedules. The event and the move to the next due time commit together, so each fires once.
import type { Schedule } from '../../core/api/schedule.ts';
import { toBytes } from '../../core/bytes.ts';
import { routeInternal } from '../../core/events/events.ts';
import { dueAfter } from '../../core/events/schedules.ts';
import { linkLimits } from '../../core/limits.ts';
import { isoTime } from '../../core/time.ts';
import { HOUR_MS } from '../../core/units.ts';
import { NO_CAPACITY } from '../protocol.ts';
import { accept } from '../store/accept.ts';
import { type Database, stateSlot } from '../tables/database.ts';
import { settingsOf } from '../tables/settings.ts';
import type { Task } from '../task.ts';

const dueTimes = stateSlot<Record<string, number>>('schedules', {});

const keyOf = ({ name, cron, timeZone }: Schedule) => JSON.stringify([name, cron, timeZone]);

function running(db: Database) {
  const { enabled, schedules } = settingsOf(db).webhook;
  return schedules.filter((schedule) => enabled && schedule.enabled);
}

function setDueTimes(db: Database, timeOf: (schedule: Schedule, dueAt: number | undefined) => number | null) {
  const entries = running(db).flatMap((schedule): [string, number][] => {
    const time = timeOf(schedule, dueTimes.get(db)[keyOf(schedule)]);
    return time === null ? [] : [[keyOf(schedule), time]];
  });
  dueTimes.set(db, Object.fromEntries(entries));
}

/** One that is new, changed or switched on again starts from now. */
export const planSchedules = (db: Database, now: number) =>
  setDueTimes(db, (schedule, dueAt) => dueAt ?? dueAfter(schedule, now));

function fireSchedule(db: Database, { name, payload }: Schedule, dueAt: number, now: number) {
  const bytes = toBytes(JSON.stringify(payload));
  const headers = {
    'content-type': 'application/json',
    'x-postern-schedule': encodeURIComponent(name),
    'x-postern-scheduled-for': isoTime(dueAt),
  };
  const request = { source: 'schedule', headers, query: '' } as const;
  const routed = routeInternal(settingsOf(db), { ...request, receivedAt: now }, bytes);
  const arrival = { ...request, requestId: `schedule ${dueAt}`, call: null, body: { bytes }, reply: null };
  const admission = { ...routed, senderId: null, dedup: null, verified: null, hops: 0 };
  const answer = accept(db, arrival, admission, { capacity: NO_CAPACITY }, now);
  if (answer.status === 'unavailable') throw new Error(answer.reason);
}

export const firingSchedules: Task = {
  name: 'Firing schedules',
  dueAt(db) {
    const times = Object.values(dueTimes.get(db));
    return times.length > 0 ? Math.min(...times) : null;
  },
  run: (db, now) =>
    db.transaction(() =>
      setDueTimes(db, (schedule, dueAt) => {
        if (dueAt === undefined || dueAt > now) return dueAt ?? null;
        const earliest = now - linkLimits.scheduleCatchUpHours * HOUR_MS;
        if (dueAt >= earliest) fireSchedule(db, schedule, dueAt, now);
        return dueAfter(schedule, Math.max(dueAt, earliest));
      }),
    ),
};
