import { clsx } from 'clsx';
import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { type Tone, TONES } from '~/ui/badge.tsx';
import { Time } from '~/ui/time.tsx';

interface Props {
  icon: LucideIcon;
  tone?: Tone;
  title: ReactNode;
  time?: string | null;
  about?: ReactNode;
  children?: ReactNode;
}

/** One entry of an event's timeline. */
export function Step({ icon: Icon, tone = 'neutral', title, time, about, children }: Props) {
  return (
    <li className="relative flex gap-3 pb-5 before:absolute before:top-8 before:bottom-1 before:left-3.5 before:border-l before:border-edge last:pb-0 last:before:hidden">
      <span className={clsx('grid size-7 shrink-0 place-items-center rounded-full', TONES[tone])}>
        <Icon className="size-3.5" />
      </span>
      <div className="stack min-w-0 flex-1 gap-2 pt-1">
        <div>
          <div className="flex flex-wrap items-baseline justify-between gap-x-3">
            <h3 className="min-w-0 font-medium wrap-anywhere">{title}</h3>
            {time && (
              <span className="text-xs text-muted">
                <Time time={time} />
              </span>
            )}
          </div>
          {about && <p className="mt-0.5 text-muted wrap-anywhere">{about}</p>}
        </div>
        {children}
      </div>
    </li>
  );
}
