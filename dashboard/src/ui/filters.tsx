// Controls that narrow a list. Each keeps its value in the URL, under the name that the API gives it.
import { clsx } from 'clsx';
import { X } from 'lucide-react';
import { type ReactNode, useEffect, useEffectEvent, useState } from 'react';
import { isoTime } from '~core/api/common.ts';
import { textLimits } from '~core/limits.ts';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '~core/units.ts';
import { type Search, useDebounced, useUrlState } from '~/lib/hooks.ts';
import { createStore } from '~/lib/store.ts';
import { Button } from './button.tsx';
import { type Choices, Input, pairsOf, Select } from './inputs.tsx';

/** Those of the URL's parameters that are named and set. */
export function useFilters(names: readonly string[]) {
  const [search, change] = useUrlState();
  const values: Search = Object.fromEntries(names.flatMap((name) => (search[name] ? [[name, search[name]]] : [])));
  const clear = () => change(Object.fromEntries(names.map((name) => [name, undefined])));
  return { values, isNarrowed: Object.keys(values).length > 0, clear };
}

export function FilterBar({ filters, children }: { filters: ReturnType<typeof useFilters>; children: ReactNode }) {
  return (
    <div role="search" className="flex flex-wrap items-center gap-2">
      {children}
      {filters.isNarrowed && (
        <Button variant="ghost" icon={X} onClick={filters.clear}>
          Clear
        </Button>
      )}
    </div>
  );
}

const SELECT_WIDTH = 'max-sm:w-36 max-sm:grow sm:max-w-52 *:field-sizing-content';

interface SelectProps {
  name: string;
  label: string;
  choices: Choices;
  /** A filter whose choices depend on this one. */
  clears?: string;
}

export function FilterSelect({ name, label, choices, clears }: SelectProps) {
  const [{ [name]: value = '' }, change] = useUrlState();
  const all = new Map([['', `Any ${label.toLowerCase()}`], ...pairsOf(choices)]);
  if (!all.has(value)) all.set(value, value);
  return (
    <Select
      aria-label={label}
      className={SELECT_WIDTH}
      choices={[...all]}
      value={value}
      onChange={(next) => change({ [name]: next, ...(clears && { [clears]: undefined }) })}
    />
  );
}

interface TextProps {
  name: string;
  label: string;
  placeholder: string;
  className?: string;
}

export function FilterText({ name, label, placeholder, className = 'w-36 max-sm:grow' }: TextProps) {
  const [{ [name]: value = '' }, change] = useUrlState();
  const [typed, setTyped] = useState<string | null>(null);
  const apply = (text: string | null) => text !== null && change({ [name]: text.trim() }, { replace: true });
  const settled = useDebounced(typed, 350);
  const onPause = useEffectEvent(apply);
  useEffect(() => void onPause(settled), [settled]);
  return (
    <Input
      type="search"
      aria-label={label}
      placeholder={placeholder}
      maxLength={textLimits.searchText}
      className={className}
      value={typed ?? value}
      onChange={({ target }) => setTyped(target.value)}
      onKeyDown={({ key }) => key === 'Enter' && apply(typed)}
      onBlur={() => {
        if (typed?.trim() !== value) apply(typed);
        setTyped(null);
      }}
    />
  );
}

const SPANS = { 'Last hour': HOUR_MS, 'Last 24 hours': DAY_MS, 'Last 7 days': 7 * DAY_MS, 'Last 30 days': 30 * DAY_MS };

function asLocal(time: string | undefined) {
  const date = new Date(time ?? NaN);
  return Number.isNaN(date.getTime())
    ? ''
    : isoTime(date.getTime() - date.getTimezoneOffset() * MINUTE_MS).slice(0, 16);
}

/** The names of time filters that are half filled. A bulk job must not start under a window that the screen does not show. */
export const unfinishedTimes = createStore<string[]>([]);

function markUnfinished(name: string, isUnfinished: boolean) {
  const others = unfinishedTimes.get().filter((each) => each !== name);
  unfinishedTimes.set(isUnfinished ? [...others, name] : others);
}

/** A browser reports a half-typed time as empty, so only a whole one is applied while someone types. */
function TimeInput({ name, label }: { name: string; label: string }) {
  const [{ [name]: applied }, change] = useUrlState();
  const [typed, setTyped] = useState<string | null>(null);
  const isUnfinished = unfinishedTimes.use().includes(name);
  useEffect(() => () => markUnfinished(name, false), [name]);

  function onChange({ value, validity }: HTMLInputElement) {
    setTyped(value);
    if (!value || !validity.valid) return;
    markUnfinished(name, false);
    change({ [name]: isoTime(Date.parse(value)) }, { replace: true });
  }
  function onBlur({ value, validity }: HTMLInputElement) {
    markUnfinished(name, !validity.valid);
    if (!validity.valid) return;
    if (!value && applied) change({ [name]: undefined }, { replace: true });
    setTyped(null);
  }
  return (
    <div className="flex flex-wrap items-center gap-2 max-sm:grow">
      <label className="control flex w-auto grow items-center gap-2" data-invalid={isUnfinished || undefined}>
        <span className="text-muted">{label}</span>
        <input
          type="datetime-local"
          min="1970-01-01T00:00"
          max="9999-12-31T00:00"
          aria-invalid={isUnfinished}
          className={clsx('min-w-0 grow outline-none', !applied && 'text-muted')}
          value={typed ?? asLocal(applied)}
          onChange={({ target }) => onChange(target)}
          onBlur={({ target }) => onBlur(target)}
        />
      </label>
      {isUnfinished && (
        <p role="alert" className="text-xs text-bad">
          Not applied. Enter a full date and time.
        </p>
      )}
    </div>
  );
}

/** A span becomes a fixed start, so that a shared link goes on showing the same events. */
export function TimeFilter() {
  const [search, change] = useUrlState();
  if (!search['from'] && !search['to']) {
    const spans = Object.entries(SPANS).map(([label, ms]) => [String(ms), label] as const);
    const choose = (ms: string) =>
      change({ from: isoTime(Math.floor((Date.now() - Number(ms)) / MINUTE_MS) * MINUTE_MS) });
    return (
      <Select
        aria-label="Time"
        className={SELECT_WIDTH}
        choices={[['', 'Any time'], ...spans]}
        value=""
        onChange={choose}
      />
    );
  }
  return (
    <>
      <TimeInput name="from" label="From" />
      <TimeInput name="to" label="Until" />
    </>
  );
}
