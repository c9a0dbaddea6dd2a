// A page of the grid as the dashboard and the command read it: with every digit.
import type { Key, RowPage } from '../api/view.ts';
import { parseJson, stringifyValue, valueAt, type ValueObject } from '../payloads/value.ts';

export type ShownRow = { key: Key | null; values: ValueObject; cut: string[] };
export type ShownPage = Omit<RowPage, 'data'> & { data: ShownRow[] };

export const readPage = (json: string) => parseJson(json) as unknown as ShownPage;

/** Null for NULL. */
export function textOfCell({ values, cut }: ShownRow, column: string): string | null {
  const value = valueAt(values, [column]) ?? null;
  if (value === null) return null;
  return (typeof value === 'string' ? value : stringifyValue(value)) + (cut.includes(column) ? '…' : '');
}
