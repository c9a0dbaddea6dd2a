import fc from 'fast-check';
import { expect, test } from 'vitest';
import { damagedText } from '../../test/support/junk.ts';
import { cases } from '../../test/support/properties.ts';
import { schedulesSchema } from '../api/schedule.ts';
import { dueAfter } from './schedules.ts';

test('a damaged schedule is refused, or is next due later than the time asked about', () => {
  const cron = damagedText(
    '0 9 * * MON-FRI',
    '*/15 0-6 1,15 JAN,JUL *',
    '30 2 L * *',
    '0 0 29 2 *',
    '0 1 * * 5#2',
    '@daily',
  );
  const zone = fc.constantFrom('UTC', 'Europe/Amsterdam', 'America/Santiago', 'Australia/Lord_Howe', 'Nowhere');
  const time = fc.integer({ min: Date.UTC(2026, 0), max: Date.UTC(2040, 0) });
  const property = fc.property(cron, zone, time, (text, timeZone, now) => {
    const schedules = schedulesSchema.safeParse([{ name: 'nightly', cron: text, timeZone }]).data ?? [];
    for (const schedule of schedules) expect(dueAfter(schedule, now) ?? Infinity).toBeGreaterThan(now);
  });
  fc.assert(property, cases(500));
});

test('the next due time is later also in the hours around a change of the clocks', () => {
  const change = fc.constantFrom(Date.UTC(2027, 2, 28, 1), Date.UTC(2027, 9, 31, 1));
  const cron = fc.constantFrom('* * * * *', '*/20 * * * *', '30 2 * * *', '0 * * * *');
  const property = fc.property(change, fc.integer({ min: -120, max: 120 }), cron, (at, minutes, text) => {
    const now = at + minutes * 60_000;
    expect(dueAfter({ cron: text, timeZone: 'Europe/Amsterdam' }, now)).toBeGreaterThan(now);
  });
  fc.assert(property, cases(200));
});
