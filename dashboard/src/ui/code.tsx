import { clsx } from 'clsx';

/** Text exactly as it is. It scrolls, so it takes the focus. */
export const Code = ({ children, className }: { children: string; className?: string }) => (
  <pre
    tabIndex={0}
    className={clsx(
      'max-h-96 overflow-auto rounded-md border bg-sunken px-3 py-2 text-xs/5 whitespace-pre-wrap wrap-anywhere',
      className,
    )}
  >
    {children}
  </pre>
);

/** A description from the API, with its `code spans`. */
export const Prose = ({ children }: { children: string }) =>
  children.split('`').map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part));

export function Pairs({ pairs }: { pairs: [name: string, value: string][] }) {
  return (
    <dl className="grid grid-cols-[fit-content(40%)_minmax(0,1fr)] gap-x-5 gap-y-1 font-mono text-xs/5 wrap-anywhere">
      {pairs.map(([name, value], index) => (
        <div key={index} className="contents">
          <dt className="text-muted">{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
