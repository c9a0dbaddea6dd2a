import { Table2 } from 'lucide-react';
import { lazy } from 'react';
import type { Feature } from '~/app/features.ts';

export const feature: Feature = {
  pages: [
    { path: '/views', component: lazy(() => import('./list.tsx')) },
    { path: '/views/$id', component: lazy(() => import('./page.tsx')) },
  ],
  navigation: [{ label: 'Row sends', to: '/views', icon: Table2, key: 'v', order: 60, scope: 'rows:read' }],
  eventSections: [{ component: lazy(() => import('./origin.tsx')), scope: 'rows:read' }],
};
