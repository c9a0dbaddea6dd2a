import { Menu as Base } from '@base-ui/react/menu';
import { clsx } from 'clsx';
import { Check, Ellipsis, type LucideIcon } from 'lucide-react';
import type { ReactElement } from 'react';
import { IconButton } from './button.tsx';

export interface MenuItem {
  label: string;
  icon?: LucideIcon;
  danger?: boolean;
  chosen?: boolean;
  run: () => unknown;
}

interface Props {
  label?: string;
  trigger?: ReactElement<Record<string, unknown>>;
  /** `false` stands for an item that is not offered. With none left, there is no menu. */
  items: (MenuItem | 'divider' | false)[];
}

export function Menu({ label = 'More actions', trigger, items }: Props) {
  const offered = items.filter((item) => item !== false);
  if (offered.every((item) => item === 'divider')) return null;
  return (
    <Base.Root modal={false}>
      <Base.Trigger render={trigger ?? <IconButton icon={Ellipsis} label={label} />} />
      <Base.Portal>
        <Base.Positioner sideOffset={4} align={trigger ? 'start' : 'end'}>
          <Base.Popup className="floating max-h-(--available-height) max-w-80 min-w-52 overflow-y-auto p-1">
            {offered.map((item, index) =>
              item === 'divider' ? (
                <Base.Separator key={index} className="-mx-1 my-1 border-t first:hidden last:hidden" />
              ) : (
                <Base.Item
                  key={index}
                  onClick={() => void item.run()}
                  className={clsx(
                    'flex h-8 cursor-pointer items-center gap-2 rounded px-2 outline-none data-highlighted:bg-hover',
                    item.danger && 'text-bad',
                  )}
                >
                  {item.icon && <item.icon className={clsx(!item.danger && 'text-muted')} />}
                  <span className="flex-1 truncate">{item.label}</span>
                  {item.chosen && <Check role="img" aria-label="chosen" className="text-accent" />}
                </Base.Item>
              ),
            )}
          </Base.Popup>
        </Base.Positioner>
      </Base.Portal>
    </Base.Root>
  );
}
