import { clsx } from 'clsx';
import { type ChangeEvent, type ComponentProps, type FocusEvent, useState } from 'react';
import { Input } from '~/ui/inputs.tsx';
import { useField } from './form.ts';
import { type FieldProps, Labelled } from './labelled.tsx';

type Props = FieldProps &
  Pick<ComponentProps<'input'>, 'placeholder' | 'type' | 'autoComplete' | 'required' | 'inputMode' | 'minLength'> & {
    mono?: boolean;
    /** Makes it a text area of this many lines. */
    rows?: number;
    unit?: string;
  };

interface Codec<T> {
  show: (value: T) => string;
  read: (text: string) => { value: T; problem?: string | undefined };
}

/** Going to another window, say to fetch the rest of a URL, is not leaving the field. */
export const hasLeft = (event: FocusEvent) => document.activeElement !== event.target;

export function TypedField<T>({
  name,
  label,
  labelHidden,
  hint,
  mono,
  rows,
  unit,
  show,
  read,
  ...rest
}: Props & Codec<T>) {
  const field = useField<T>(name);
  // While the field has the focus it shows what was typed, and not how the server would spell it.
  const [typed, setTyped] = useState<string | null>(null);
  const shared = {
    value: typed ?? show(field.value),
    onChange({ target }: ChangeEvent<HTMLInputElement | HTMLTextAreaElement>) {
      setTyped(target.value);
      const { value, problem } = read(target.value);
      field.set(value, { save: 'leave', problem });
    },
    onBlur(event: FocusEvent) {
      if (!hasLeft(event)) return;
      setTyped(null);
      field.leave();
    },
  };
  const font = mono && 'font-mono text-xs/5';
  return (
    <Labelled label={label} labelHidden={labelHidden} hint={hint} problem={field.problem}>
      {(control) =>
        rows ? (
          <textarea
            rows={rows}
            spellCheck={false}
            placeholder={rest.placeholder}
            className={clsx('control', font)}
            {...control}
            {...shared}
          />
        ) : (
          <span className="relative">
            <Input
              className={clsx(font, unit && 'pr-20')}
              onKeyDown={({ key, nativeEvent }) => key === 'Enter' && !nativeEvent.isComposing && field.leave(true)}
              {...rest}
              {...control}
              {...shared}
            />
            {unit && <span className="pointer-events-none absolute top-1.5 right-2.5 text-muted">{unit}</span>}
          </span>
        )
      }
    </Labelled>
  );
}

/** With `blank`, an empty field means that value in place of empty text. */
export function TextField({ blank = '', ...props }: Props & { blank?: string | null }) {
  return (
    <TypedField<string | null | undefined>
      show={(value) => value ?? ''}
      read={(text) => ({ value: text || blank })}
      {...props}
    />
  );
}

export function urlProblem(text: string) {
  const isWhole = /^https?:\/\/[^\s/?#]*[^\s/?#.:]\.?([/?#]|$)/i.test(text) && URL.canParse(text);
  return isWhole ? undefined : 'Enter a whole URL, such as https://example.com/hooks.';
}

export function UrlField({ optional, ...props }: Props & { optional?: boolean }) {
  const read = (text: string) =>
    optional && !text.trim() ? { value: null } : { value: text.trim(), problem: urlProblem(text.trim()) };
  return <TypedField<string | null> mono inputMode="url" show={(value) => value ?? ''} read={read} {...props} />;
}

/** 35 × 0.01 is 0.35000000000000003. */
const withoutNoise = (value: number) => Number(value.toPrecision(15));

/** `scale` is how many of the API's units make one of those shown. */
export function NumberField({ optional, scale = 1, ...props }: Props & { optional?: boolean; scale?: number }) {
  function read(text: string) {
    if (optional && !text.trim()) return { value: null };
    const isNumber = /^(\d+\.?\d*|\.\d+)$/.test(text.trim());
    if (!isNumber) return { value: text, problem: 'Enter a number, with a point for decimals.' };
    return { value: scale > 1 ? Math.round(Number(text) * scale) : withoutNoise(Number(text) * scale) };
  }
  const show = (value: number | string | null) =>
    typeof value === 'number' ? String(withoutNoise(value / scale)) : (value ?? '');
  return <TypedField<number | string | null> inputMode="decimal" show={show} read={read} {...props} />;
}

interface ListProps<T> extends Props {
  /** Turns the entries into the value, where that is not the list of them. */
  convert?: (entries: string[]) => T;
}

/** One entry a line with `rows`, and otherwise separated by commas. */
export function ListField<T extends unknown[] | null = string[]>({
  convert = (entries) => entries as T,
  ...props
}: ListProps<T>) {
  const entriesOf = (text: string) => text.split(/[\n,]/).map((entry) => entry.trim());
  return (
    <TypedField<T>
      mono
      show={(list) => list?.join(props.rows ? '\n' : ', ') ?? ''}
      read={(text) => ({ value: convert(entriesOf(text).filter(Boolean)) })}
      {...props}
    />
  );
}

/** Write-only. Left empty, it keeps what is stored. */
export function SecretField({ isSet, ...props }: Props & { isSet?: boolean }) {
  return (
    <TypedField<string | undefined>
      mono
      type="password"
      autoComplete="new-password"
      show={(value) => (isSet && /^\*+$/.test(value ?? '') ? '' : (value ?? ''))}
      read={(text) => ({ value: text.trim() ? text : undefined })}
      {...props}
      placeholder={isSet ? 'Set. Paste a new one to replace it.' : props.placeholder}
    />
  );
}
