import { Activity } from 'lucide-react';
import { lazy } from 'react';
import type { Feature } from '~/app/features.ts';

export const feature: Feature = {
  pages: [{ path: '/', component: lazy(() => import('./page.tsx')) }],
  navigation: [{ label: 'Overview', to: '/', icon: Activity, key: 'o', order: 10 }],
  webhookTabs: [{ slug: 'metrics', label: 'Metrics', order: 40, component: lazy(() => import('./metrics.tsx')) }],
};
