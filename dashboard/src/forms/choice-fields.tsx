import type { ReactNode } from 'react';
import { Checkbox, type Choices, Switch } from '~/ui/inputs.tsx';
import { FormSelect } from './form-select.tsx';
import { useField } from './form.ts';
import { type FieldProps, Labelled, Problem } from './labelled.tsx';

/** The choice with the empty value stands for null. */
export function SelectField({ name, choices, ...words }: FieldProps & { choices: Choices }) {
  const { value, set, problem } = useField<string | null>(name);
  return (
    <Labelled {...words} problem={problem}>
      {(control) => (
        <FormSelect {...control} choices={choices} value={value ?? ''} onChange={(next) => set(next || null)} />
      )}
    </Labelled>
  );
}

export function SwitchField({ name, label, hint }: FieldProps) {
  const { value, set, problem } = useField<boolean>(name);
  return (
    <div>
      <label className="flex w-fit cursor-pointer gap-3">
        <Switch checked={value} onChange={(on) => set(on)} />
        <span>
          <span className="font-medium">{label}</span>
          {hint && <span className="block text-xs text-muted">{hint}</span>}
        </span>
      </label>
      <Problem>{problem}</Problem>
    </div>
  );
}

interface ChecklistProps extends FieldProps {
  choices: { value: string; label: ReactNode; hint?: ReactNode }[];
  inline?: boolean;
}

export function ChecklistField({ name, label, hint, choices, inline }: ChecklistProps) {
  const { value: ticked, set, problem } = useField<string[]>(name);
  return (
    <fieldset className="stack min-w-0 gap-1">
      <legend className="mb-1 font-medium">{label}</legend>
      <div className={inline ? 'flex flex-wrap gap-x-5' : 'stack gap-1'}>
        {choices.map(({ value, ...words }) => (
          <Checkbox
            key={value}
            {...words}
            checked={ticked.includes(value)}
            onChange={(on) => set(on ? [...ticked, value] : ticked.filter((each) => each !== value))}
          />
        ))}
      </div>
      <Problem>{problem}</Problem>
      {hint && <p className="text-xs text-muted">{hint}</p>}
    </fieldset>
  );
}
