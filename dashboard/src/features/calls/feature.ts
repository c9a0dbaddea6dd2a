import { lazy } from 'react';
import type { Feature } from '~/app/features.ts';

export const feature: Feature = {
  webhookTabs: [{ slug: 'calls', label: 'Calls', order: 25, component: lazy(() => import('./call-list.tsx')) }],
};
