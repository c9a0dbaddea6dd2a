import { lazy } from 'react';
import type { Feature } from '~/app/features.ts';

const tab = { slug: 'configuration', label: 'Configuration', order: 90 };

export const feature: Feature = {
  webhookTabs: [{ ...tab, component: lazy(() => import('./webhook.tsx')) }],
  destinationTabs: [{ ...tab, component: lazy(() => import('./destination.tsx')) }],
};
