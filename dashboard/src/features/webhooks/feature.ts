import { Plus, Webhook } from 'lucide-react';
import { lazy } from 'react';
import type { Feature } from '~/app/features.ts';

const list = lazy(() => import('./list.tsx'));
const page = lazy(() => import('./page.tsx'));

export const feature: Feature = {
  pages: [
    { path: '/webhooks', component: list },
    { path: '/webhooks/$id', component: page },
    { path: '/webhooks/$id/$tab', component: page },
  ],
  navigation: [
    {
      label: 'Webhooks',
      to: '/webhooks',
      icon: Webhook,
      key: 'w',
      alsoAt: '/destinations/',
      order: 20,
      scope: 'webhooks:read',
    },
  ],
  commands: [{ label: 'New webhook', to: '/webhooks/new', icon: Plus, scope: 'webhooks:write' }],
  webhookTabs: [{ slug: '', label: 'Overview', order: -10, component: lazy(() => import('./overview.tsx')) }],
};
