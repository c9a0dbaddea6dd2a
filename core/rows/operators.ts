import type { RowCondition } from '../api/view.ts';
import { showList } from './list-text.ts';
import type { ColumnKind } from './table.ts';

export const rowOperatorNames = [
  'eq',
  'ne',
  'gt',
  'gte',
  'lt',
  'lte',
  'like',
  'in',
  'not_in',
  'starts_with',
  'ends_with',
  'is_empty',
  'is_not_empty',
] as const;
export type RowOperator = (typeof rowOperatorNames)[number];

interface Definition {
  label: string;
  takes: 'value' | 'list' | 'nothing';
  /** The kinds of column that it does not apply to. */
  notFor?: ColumnKind[];
}

const ordering = (label: string): Definition => ({ label, takes: 'value', notFor: ['boolean', 'bytes', 'json'] });
const onText = (label: string): Definition => ({ label, takes: 'value', notFor: ['boolean', 'bytes', 'time'] });

export const rowOperators: Record<RowOperator, Definition> = {
  eq: { label: 'is', takes: 'value' },
  ne: { label: 'is not', takes: 'value' },
  gt: ordering('is greater than'),
  gte: ordering('is at least'),
  lt: ordering('is less than'),
  lte: ordering('is at most'),
  like: onText('is like'),
  in: { label: 'is one of', takes: 'list' },
  not_in: { label: 'is none of', takes: 'list' },
  starts_with: onText('starts with'),
  ends_with: onText('ends with'),
  is_empty: { label: 'is empty', takes: 'nothing' },
  is_not_empty: { label: 'is not empty', takes: 'nothing' },
};

export const operatorsFor = (kind: ColumnKind) =>
  rowOperatorNames.filter((name) => !rowOperators[name].notFor?.includes(kind));

export function describeCondition({ column, op, value = null }: RowCondition) {
  const { label, takes } = rowOperators[op];
  return takes === 'nothing' ? `${column} ${label}` : `${column} ${label} ${showList([value].flat())}`;
}
