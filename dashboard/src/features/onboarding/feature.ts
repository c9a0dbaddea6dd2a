import { lazy } from 'react';
import type { Feature } from '~/app/features.ts';

export const feature: Feature = {
  pages: [
    { path: '/webhooks/new', component: lazy(() => import('./new-webhook.tsx')) },
    { path: '/webhooks/new/$id', component: lazy(() => import('./onboarding.tsx')) },
  ],
};
