import { clsx } from 'clsx';
import { ChevronsUpDown } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';

export const Input = ({ className, ...rest }: ComponentProps<'input'>) => (
  <input autoComplete="off" autoCapitalize="none" spellCheck={false} className={clsx('control', className)} {...rest} />
);

/** Labels by value. Pairs keep their order even where the values are numbers. */
export type Choices = Record<string, string> | (readonly [value: string, label: string])[];

export const pairsOf = (choices: Choices) => (Array.isArray(choices) ? choices : Object.entries(choices));

type SelectProps = Omit<ComponentProps<'select'>, 'onChange'> & { choices: Choices; onChange: (value: string) => void };

export function Select({ choices, onChange, className, ...rest }: SelectProps) {
  return (
    <span className={clsx('relative block min-w-0', className)}>
      <select
        className="control appearance-none truncate pr-7"
        onChange={(event) => onChange(event.target.value)}
        {...rest}
      >
        {pairsOf(choices).map(([value, label]) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </select>
      <ChevronsUpDown className="pointer-events-none absolute top-2.25 right-2 size-3.5 text-muted" />
    </span>
  );
}

type ToggleProps = Omit<ComponentProps<'input'>, 'onChange'> & { checked: boolean; onChange: (on: boolean) => void };

export const Tick = ({ onChange, ...rest }: ToggleProps) => (
  <input
    type="checkbox"
    className="block size-4 shrink-0 cursor-pointer accent-accent"
    onChange={(event) => onChange(event.target.checked)}
    {...rest}
  />
);

export function Checkbox({ label, hint, ...rest }: ToggleProps & { label: ReactNode; hint?: ReactNode }) {
  return (
    <label className="flex cursor-pointer gap-2.5 py-0.5">
      <span className="pt-0.5">
        <Tick {...rest} />
      </span>
      <span className="min-w-0 wrap-anywhere">
        {label}
        {hint && <span className="block text-xs text-muted">{hint}</span>}
      </span>
    </label>
  );
}

export const Switch = ({ onChange, ...rest }: ToggleProps) => (
  <input
    type="checkbox"
    role="switch"
    className="h-5 w-8.5 shrink-0 cursor-pointer appearance-none rounded-full bg-edge p-0.5 before:block before:size-4 before:rounded-full before:bg-surface before:shadow-sm before:transition-transform checked:bg-accent checked:before:translate-x-3.5 disabled:opacity-55"
    onChange={(event) => onChange(event.target.checked)}
    {...rest}
  />
);

interface SegmentsProps {
  label: string;
  choices: Choices;
  value: string;
  onChange: (value: string) => void;
}

export function Segments({ label, choices, value, onChange }: SegmentsProps) {
  return (
    <div role="group" aria-label={label} className="flex w-fit max-w-full overflow-x-auto rounded-md bg-hover p-0.5">
      {pairsOf(choices).map(([choice, text]) => (
        <button
          key={choice}
          type="button"
          aria-pressed={choice === value}
          onClick={() => onChange(choice)}
          className="h-7 rounded-[5px] px-2.5 text-xs font-medium whitespace-nowrap text-muted -outline-offset-2 hover:text-ink aria-pressed:bg-surface aria-pressed:text-ink aria-pressed:shadow-xs"
        >
          {text}
        </button>
      ))}
    </div>
  );
}

export const Key = ({ children }: { children: string }) => (
  <kbd className="rounded border bg-surface px-1 font-sans text-[0.6875rem]/4 text-muted">{children}</kbd>
);
