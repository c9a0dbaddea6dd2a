import { lazy } from 'react';
import type { Feature } from '~/app/features.ts';

export const feature: Feature = {
  settingsPages: [
    {
      order: 25,
      group: 'Workspace',
      slug: 'credentials',
      label: 'Credentials',
      scope: 'secrets:read',
      component: lazy(() => import('./page.tsx')),
    },
  ],
};
