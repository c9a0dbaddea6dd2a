import { Check } from 'lucide-react';
import type { ReactNode } from 'react';

interface StepProps {
  number: number;
  title: string;
  done?: boolean;
  status?: ReactNode;
  children: ReactNode;
}

export const Step = ({ number, title, done, status, children }: StepProps) => (
  <section aria-label={title} className="grid grid-cols-[auto_minmax(0,1fr)] gap-x-3 gap-y-2">
    <span
      className={`grid size-6 place-items-center rounded-full text-xs font-semibold ${done ? 'bg-good-soft text-good' : 'bg-hover text-muted'}`}
    >
      {done ? <Check role="img" aria-label="Done" className="size-3.5" /> : number}
    </span>
    <div className="flex items-center justify-between">
      <h3 className="font-semibold">{title}</h3>
      {status}
    </div>
    <div className="stack col-span-full gap-3 sm:col-start-2">{children}</div>
  </section>
);
