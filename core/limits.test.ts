import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import * as limits from './limits.ts';
import { DAY_SECONDS, GB, HOUR_SECONDS, KiB, MiB } from './units.ts';

const UNITS = { bytes: 1, KiB, MiB, GB, s: 1, min: 60, h: HOUR_SECONDS, days: DAY_SECONDS };
const unitOfName = (name: string) =>
  ({ Minutes: 60, Hours: HOUR_SECONDS, Days: DAY_SECONDS })[/[A-Z][a-z]+$/.exec(name)?.[0]] ?? 1;

const named = (tree: object, prefix = '') =>
  Object.entries(tree).flatMap(([key, value]) =>
    value && typeof value === 'object'
      ? named(value, `${prefix}${key.replace(/Limits$/, '')}.`)
      : [[prefix + key, value]],
  );

test('docs/limits.md states every limit with its value, and no other', () => {
  const rows = readFileSync('docs/limits.md', 'utf8').matchAll(/^\|[^|]+\| (\S+) (\S*) *\|[^|]+\| `(\S+)` +\|$/gm);
  const stated = [...rows].map(([, amount, unit, name]) => [
    name,
    amount === 'none' ? null : (Number(amount.replaceAll(',', '')) * (unit ? UNITS[unit] : 1)) / unitOfName(name),
  ]);
  expect(Object.fromEntries(stated)).toEqual(Object.fromEntries(named(limits)));
});
