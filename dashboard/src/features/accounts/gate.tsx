import { useLocation, useNavigate } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import type { Me } from '~core/api/account.ts';
import { accountLimits } from '~core/limits.ts';
import { api } from '~/api/client.ts';
import { chooseOrganization } from '~/app/session.ts';
import { TextField } from '~/forms/text-fields.tsx';

/** The frame of every page that comes before a session. */
export function Gate({ title, about, children }: { title: string; about?: ReactNode; children: ReactNode }) {
  return (
    <main className="grid min-h-dvh place-items-center p-4">
      <title>{`${title} · Postern`}</title>
      <div className="stack w-full max-w-sm rounded-t-[12rem] rounded-b-xl border bg-surface px-7 pt-16 pb-8 ring-8 ring-hover [&_[type=submit]]:h-9 [&_[type=submit]]:w-full">
        <div className="mb-2 text-center wrap-anywhere">
          <img src="/icon.svg" alt="Postern" className="mx-auto mb-5 size-11" />
          <h1 className="text-xl font-semibold tracking-tight">{title}</h1>
          {about && <p className="mt-1 text-muted">{about}</p>}
        </div>
        {children}
      </div>
    </main>
  );
}

const PUBLIC_PAGE = /^\/(sign-in|setup|invite|reset)\b/;

/** Posts to a route that signs the browser in, and goes on to the dashboard. */
export function useEntering(route: string) {
  const navigate = useNavigate();
  const { pathname } = useLocation();
  return async (body: object) => {
    const me = await api.post<Me>(route, body);
    if (PUBLIC_PAGE.test(pathname)) await navigate({ to: '/', replace: true });
    chooseOrganization(me.organizationId);
  };
}

export function NewPasswordField({ name, label }: { name: string; label: string }) {
  const least = accountLimits.shortestPasswordChars;
  return (
    <TextField
      name={name}
      label={label}
      hint={`At least ${least} characters. A few unrelated words work well.`}
      type="password"
      autoComplete="new-password"
      required
    />
  );
}
