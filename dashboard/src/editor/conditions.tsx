import { ListTree } from 'lucide-react';
import type { OperatorName } from '~core/filters/operators.ts';
import type { Comparison, Condition } from '~core/filters/schema.ts';
import { filterLimits } from '~core/limits.ts';
import { FormSelect } from '~/forms/form-select.tsx';
import { useField } from '~/forms/form.ts';
import { TypedField } from '~/forms/text-fields.tsx';
import { Rows, Whole } from '~/forms/whole.tsx';
import { Button } from '~/ui/button.tsx';
import { carryValue, isComplete, OPERATORS, readValue, showValue } from './condition-text.ts';
import { TemplateField } from './template.tsx';

const BLANK = { path: '', op: 'eq' } as Comparison;
const OPERATOR_CHOICES = Object.entries(OPERATORS).map(([op, { words }]) => [op, words] as const);
const PLACEHOLDERS = { single: 'Value', list: 'paid, refunded', text: 'Text' };
const GROUP_KINDS = {
  any: 'Any of these',
  all: 'All of these',
  'not.any': 'None of these',
  'not.all': 'Not all of these',
};

interface Place {
  name: string;
  /** As in "2.1", for the labels. */
  number: string;
}

function ComparisonRow({ name, number }: Place) {
  const { value: comparison, set } = useField<Comparison>(name);
  const { op, value } = comparison;
  const { takes } = OPERATORS[op];
  const changeOperator = (next: OperatorName) =>
    set({ ...comparison, op: next, value: carryValue(comparison, next) as Comparison['value'] });
  return (
    <div className="stack items-start gap-1.5 md:grid-cols-[minmax(0,5fr)_8.5rem_minmax(0,4fr)]">
      <TemplateField
        name={`${name}.path`}
        label={`Path of condition ${number}`}
        labelHidden
        bare
        placeholder="payload.status"
      />
      <FormSelect
        aria-label={`Operator of condition ${number}`}
        choices={OPERATOR_CHOICES}
        value={op}
        onChange={(next) => changeOperator(next as OperatorName)}
      />
      {takes === 'yes-no' ? (
        <FormSelect
          aria-label={`Value of condition ${number}`}
          choices={{ true: 'yes', false: 'no' }}
          value={String(value)}
          onChange={(text) => set({ ...comparison, value: text === 'true' })}
        />
      ) : (
        <TypedField<Comparison['value'] | undefined>
          name={`${name}.value`}
          label={`Value of condition ${number}`}
          labelHidden
          mono
          placeholder={PLACEHOLDERS[takes]}
          show={(shown) => showValue(op, shown)}
          read={(text) => ({ value: readValue(op, text) })}
        />
      )}
    </div>
  );
}

function List({ name, number: outer }: Place) {
  const { value: conditions, set } = useField<Condition[]>(name);
  const addGroup = (
    <Button small icon={ListTree} onClick={() => set([...conditions, { any: [BLANK] }])}>
      Add group
    </Button>
  );
  return (
    <Rows name={name} what="condition" blank={BLANK} most={filterLimits.conditions} actions={addGroup}>
      {(row, index) => <Entry name={row} number={outer ? `${outer}.${index}` : String(index)} />}
    </Rows>
  );
}

/** A `not` around anything but `any` or `all` shows as "None of these", with that one member. */
function Entry({ name, number }: Place) {
  const { value: condition, set } = useField<Condition>(name);
  if ('op' in condition) return <ComparisonRow name={name} number={number} />;

  const inner = 'not' in condition ? condition.not : condition;
  const members = 'any' in inner ? inner.any : 'all' in inner ? inner.all : undefined;
  const kind = `${inner === condition ? '' : 'not.'}${'all' in inner ? 'all' : 'any'}`;
  function changeKind(next: string) {
    const list = members ?? [inner];
    const group = next.endsWith('all') ? { all: list } : { any: list };
    set(next.startsWith('not') ? { not: group } : group);
  }
  return (
    <div className="stack gap-2 rounded-md border bg-sunken p-2">
      <FormSelect
        aria-label={`Kind of group ${number}`}
        className="w-40"
        choices={GROUP_KINDS}
        value={kind}
        onChange={changeKind}
      />
      {members ? (
        <List name={`${name}.${kind}`} number={number} />
      ) : (
        <Entry name={`${name}.not`} number={`${number}.1`} />
      )}
    </div>
  );
}

/** The filter builder: conditions that must all hold, and groups of them. */
export const ConditionsField = ({ name }: { name: string }) => (
  <Whole<Condition[]>
    name={name}
    label="Conditions"
    hint='All must hold. Put a value in quotes to make it text: "100" or "true".'
    check={(conditions) =>
      conditions.every(isComplete) ? undefined : 'Each condition needs a path and a value, and each group a condition.'
    }
  >
    <List name={name} number="" />
  </Whole>
);
