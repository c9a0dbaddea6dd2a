import { lazy } from 'react';
import type { Feature } from '~/app/features.ts';

export const feature: Feature = {
  webhookTabs: [
    {
      slug: 'listeners',
      label: 'Listeners',
      order: 55,
      scope: 'events:read',
      component: lazy(() => import('./listeners.tsx')),
    },
  ],
  eventSections: [{ order: 15, scope: 'events:read', component: lazy(() => import('./replies.tsx')) }],
};
