import type { ColumnView } from '~core/api/data-source.ts';
import type { RowCondition, Scalar } from '~core/api/view.ts';
import { rowLimits } from '~core/limits.ts';
import { readList, showList } from '~core/rows/list-text.ts';
import { operatorsFor, type RowOperator, rowOperators } from '~core/rows/operators.ts';
import type { ColumnKind } from '~core/rows/table.ts';
import { SelectField } from '~/forms/choice-fields.tsx';
import { useField } from '~/forms/form.ts';
import { Labelled } from '~/forms/labelled.tsx';
import { TypedField } from '~/forms/text-fields.tsx';
import { Rows } from '~/forms/whole.tsx';
import { Select } from '~/ui/inputs.tsx';

const EXAMPLES: Partial<Record<ColumnKind, string>> = {
  date: '2030-01-31',
  time: '2030-01-31 12:00 (UTC)',
  bytes: 'Base64',
};

/** Keeps as much of a condition as still fits its new column or operator. */
function fitted({ name, kind }: ColumnView, wanted: RowOperator, value: RowCondition['value']): RowCondition {
  const op = operatorsFor(kind).includes(wanted) ? wanted : 'eq';
  const values = [value ?? ''].flat().filter((each) => each !== '');
  const single = kind === 'boolean' ? String(values[0] !== 'false') : (values[0] ?? '');
  return { column: name, op, value: { nothing: undefined, list: values, value: single }[rowOperators[op].takes] };
}

export const blankCondition = ([first]: ColumnView[]) => (first ? [fitted(first, 'eq', '')] : []);

function ValueField({ name, label, kind, op }: { name: string; label: string; kind: ColumnKind; op: RowOperator }) {
  const shared = { name, label, labelHidden: true };
  const { takes } = rowOperators[op];
  if (takes === 'nothing') return null;
  if (takes === 'list') {
    return (
      <TypedField<(Scalar | null)[]>
        {...shared}
        placeholder='One, another, "with, comma"'
        show={showList}
        read={(text) => ({ value: readList(text) })}
      />
    );
  }
  if (kind === 'boolean') return <SelectField {...shared} choices={{ true: 'true', false: 'false' }} />;
  return (
    <TypedField<string | number | boolean | null>
      {...shared}
      placeholder={op === 'like' ? '% is any text, _ one character' : (EXAMPLES[kind] ?? 'Value')}
      show={(value) => (value === null ? 'NULL' : String(value))}
      read={(value) => ({ value })}
    />
  );
}

function Condition({ name, number, columns }: { name: string; number: number; columns: ColumnView[] }) {
  const { value: condition, set } = useField<RowCondition>(name);
  const { problem } = useField(`${name}.column`);
  const gone: ColumnView = { name: condition.column, type: '', kind: 'text', inKey: false };
  const column = columns.find((each) => each.name === condition.column) ?? gone;
  const choose = (chosen: string) => columns.find((each) => each.name === chosen) ?? column;
  return (
    <div className="grid grid-cols-2 items-start gap-2 sm:grid-cols-[1fr_9.5rem_1.3fr] max-sm:*:nth-3:col-span-2">
      <Labelled label={`Column ${number}`} labelHidden problem={problem}>
        {(control) => (
          <Select
            {...control}
            choices={[...new Set([...columns, column])].map((each) => [each.name, each.name])}
            value={column.name}
            onChange={(next) =>
              set(fitted(choose(next), condition.op, choose(next).kind === column.kind ? condition.value : ''))
            }
          />
        )}
      </Labelled>
      <Select
        aria-label={`Operator ${number}`}
        choices={operatorsFor(column.kind).map((op) => [op, rowOperators[op].label])}
        value={condition.op}
        onChange={(op) => set(fitted(column, op as RowOperator, condition.value))}
      />
      <ValueField name={`${name}.value`} label={`Value ${number}`} kind={column.kind} op={condition.op} />
    </div>
  );
}

/** The `filter` of the form around it. */
export const Conditions = ({ columns }: { columns: ColumnView[] }) => (
  <Rows name="filter" what="condition" blank={blankCondition(columns)[0]} most={rowLimits.conditions}>
    {(name, number) => <Condition name={name} number={number} columns={columns} />}
  </Rows>
);
