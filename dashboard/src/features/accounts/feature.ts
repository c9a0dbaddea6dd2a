import { lazy } from 'react';
import type { Feature } from '~/app/features.ts';

const linkPage = lazy(() => import('./link-page.tsx'));

export const feature: Feature = {
  pages: [
    { path: '/sign-in', isPublic: true, component: lazy(() => import('./sign-in.tsx')) },
    ...['/setup', '/invite', '/reset'].map((path) => ({ path, isPublic: true, component: linkPage })),
  ],
};
