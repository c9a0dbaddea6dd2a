import { clsx } from 'clsx';
import { LoaderCircle, type LucideIcon } from 'lucide-react';
import type { ComponentProps } from 'react';

const VARIANTS = {
  primary: 'bg-accent text-on-accent hover:bg-accent/90',
  secondary: 'border border-edge bg-raised shadow-xs hover:bg-hover',
  ghost: 'text-muted hover:bg-hover hover:text-ink',
  danger: 'bg-bad text-surface hover:bg-bad/90',
};

interface Look {
  variant?: keyof typeof VARIANTS;
  small?: boolean;
}

const BASE = 'inline-flex shrink-0 items-center justify-center rounded-md font-medium disabled:opacity-55';

/** Also for links that look like buttons. */
export const buttonClass = ({ variant = 'secondary', small }: Look = {}) =>
  clsx(BASE, 'gap-1.5 whitespace-nowrap', VARIANTS[variant], small ? 'h-7 px-2 text-xs' : 'h-8 px-3');

type Props = ComponentProps<'button'> & Look & { icon?: LucideIcon; busy?: boolean };

export function Button({ variant, small, icon: Icon, busy, disabled, className, children, ...rest }: Props) {
  return (
    <button
      type="button"
      disabled={disabled || busy}
      className={clsx(buttonClass({ variant, small }), className)}
      {...rest}
    >
      {busy ? <LoaderCircle className="animate-spin" /> : Icon && <Icon className={clsx(small && 'size-3.5')} />}
      {children}
    </button>
  );
}

export function IconButton({
  icon: Icon,
  label,
  variant = 'ghost',
  className,
  ...rest
}: Props & { icon: LucideIcon; label: string }) {
  return (
    <button
      type="button"
      aria-label={label}
      title={label}
      className={clsx(BASE, VARIANTS[variant], variant === 'ghost' ? 'size-7' : 'size-8', className)}
      {...rest}
    >
      <Icon />
    </button>
  );
}
