import { lazy } from 'react';
import type { Feature } from '~/app/features.ts';

const page = lazy(() => import('./page.tsx'));

export const feature: Feature = {
  pages: [
    { path: '/destinations/$id', component: page },
    { path: '/destinations/$id/$tab', component: page },
  ],
};
