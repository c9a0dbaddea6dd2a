import { MailX } from 'lucide-react';
import { lazy } from 'react';
import type { Feature } from '~/app/features.ts';

export const feature: Feature = {
  pages: [{ path: '/dead-letters', component: lazy(() => import('./page.tsx')) }],
  navigation: [{ label: 'Dead letters', to: '/dead-letters', icon: MailX, key: 'd', order: 40 }],
  webhookTabs: [
    { slug: 'dead-letters', label: 'Dead letters', order: 30, component: lazy(() => import('./groups.tsx')) },
  ],
};
