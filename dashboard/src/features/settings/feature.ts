import { Settings } from 'lucide-react';
import { lazy } from 'react';
import type { Feature } from '~/app/features.ts';

const page = lazy(() => import('./page.tsx'));

export const feature: Feature = {
  pages: ['/settings', '/settings/$slug'].map((path) => ({ path, component: page })),
  navigation: [{ label: 'Settings', to: '/settings', icon: Settings, key: 's', order: 90 }],
  settingsPages: [
    { order: 10, group: 'Workspace', slug: 'alerts', label: 'Alerts', component: lazy(() => import('./alerts.tsx')) },
    {
      order: 20,
      group: 'Workspace',
      slug: 'signing-secrets',
      label: 'Signing secrets',
      component: lazy(() => import('./signing-secrets.tsx')),
    },
    {
      order: 30,
      group: 'Workspace',
      slug: 'retention',
      label: 'Retention',
      component: lazy(() => import('./retention.tsx')),
    },
    {
      order: 40,
      group: 'Organization',
      slug: 'organization',
      label: 'General',
      component: lazy(() => import('./organization.tsx')),
    },
    {
      order: 50,
      group: 'Organization',
      slug: 'members',
      label: 'Members',
      component: lazy(() => import('./members.tsx')),
    },
    {
      order: 60,
      group: 'Organization',
      slug: 'workspaces',
      label: 'Workspaces',
      component: lazy(() => import('./workspaces.tsx')),
    },
    {
      order: 70,
      group: 'Organization',
      slug: 'api-keys',
      label: 'API keys',
      scope: 'keys:read',
      component: lazy(() => import('./api-keys.tsx')),
    },
    {
      order: 80,
      group: 'Organization',
      slug: 'audit-log',
      label: 'Audit log',
      scope: 'audit:read',
      component: lazy(() => import('./audit-log.tsx')),
    },
    {
      order: 90,
      group: 'Organization',
      slug: 'api',
      label: 'API reference',
      component: lazy(() => import('./reference/page.tsx')),
    },
    { order: 100, group: 'You', slug: 'account', label: 'Account', component: lazy(() => import('./account.tsx')) },
  ],
};
