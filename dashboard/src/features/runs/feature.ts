import { ScrollText, Workflow } from 'lucide-react';
import { lazy } from 'react';
import type { Feature } from '~/app/features.ts';

const runsPage = lazy(() => import('./runs-page.tsx'));

export const feature: Feature = {
  pages: [
    { path: '/runs', component: runsPage },
    { path: '/runs/logs', component: runsPage },
    { path: '/runs/$id', component: lazy(() => import('./run-page.tsx')) },
  ],
  navigation: [{ label: 'Runs', to: '/runs', icon: Workflow, key: 'f', order: 35 }],
  commands: [{ label: 'Logs of runs', to: '/runs/logs', icon: ScrollText }],
  webhookTabs: [{ slug: 'runs', label: 'Runs', order: 27, component: lazy(() => import('./run-list.tsx')) }],
};
