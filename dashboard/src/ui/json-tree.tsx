import { clsx } from 'clsx';
import { ChevronRight } from 'lucide-react';
import { useMemo, useState } from 'react';
import { isObject, parseJson, stringifyValue, type Value } from '~core/payloads/value.ts';
import { formatCount, plural } from '~/lib/format.ts';
import { Code } from './code.tsx';

const MEMBERS_AT_A_TIME = 100;
/** About how many lines open by themselves. Each level shares out what is left among its members. */
const OPEN_LINES = 3000;

function Node({ name, value, room }: { name?: string; value: Value; room: number }) {
  const isList = Array.isArray(value);
  const members = isList || isObject(value) ? Object.entries(value) : [];
  const [open, setOpen] = useState(name === undefined || members.length <= room);
  const [shown, setShown] = useState(MEMBERS_AT_A_TIME);
  const label = name !== undefined && <span className="text-ink">{name}: </span>;

  if (members.length === 0) {
    return (
      <div className={clsx('pl-4 whitespace-pre-wrap', typeof value === 'string' ? 'text-good' : 'text-violet')}>
        {label}
        {stringifyValue(value)}
      </div>
    );
  }
  return (
    <div>
      <button type="button" aria-expanded={open} onClick={() => setOpen(!open)} className="flex text-left text-muted">
        <ChevronRight className={clsx('mt-1 mr-1 size-3', open && 'rotate-90')} />
        <span>
          {label}
          {isList ? `[${plural(members.length, 'item')}]` : `{${plural(members.length, 'field')}}`}
        </span>
      </button>
      {open && (
        <div className="ml-1.5 border-l pl-1.5">
          {members.slice(0, shown).map(([key, member]) => (
            <Node key={key} name={key} value={member} room={room / Math.max(members.length, 2)} />
          ))}
          {shown < members.length && (
            <button type="button" className="link ml-4" onClick={() => setShown(shown * 3)}>
              Show more of the other {formatCount(members.length - shown)}
            </button>
          )}
        </div>
      )}
    </div>
  );
}

/** A value from `parseJson`, so that numbers have every digit. */
export const JsonTree = ({ value }: { value: Value }) => (
  <div className="max-h-144 overflow-auto rounded-md border bg-sunken p-2 font-mono text-xs/5 wrap-anywhere">
    <Node value={value} room={OPEN_LINES} />
  </div>
);

/** The object or list that a text holds, if it holds one. */
export function structureOf(text: string): Value | undefined {
  try {
    return /^\s*[[{]/.test(text) ? parseJson(text) : undefined;
  } catch {
    return undefined;
  }
}

export function JsonOrText({ text }: { text: string }) {
  const value = useMemo(() => structureOf(text), [text]);
  return value === undefined ? <Code>{text}</Code> : <JsonTree value={value} />;
}
