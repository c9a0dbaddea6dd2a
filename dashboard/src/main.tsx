import { CSPProvider } from '@base-ui/react/csp-provider';
import { QueryClientProvider } from '@tanstack/react-query';
import { RouterProvider } from '@tanstack/react-router';
import { createRoot } from 'react-dom/client';
import { queryClient } from './api/queries.ts';
import { router } from './app/router.tsx';
import { applyTheme } from './app/theme.ts';
import './styles.css';
import { Confirmations } from './ui/confirm.tsx';
import { Toasts } from './ui/toast.tsx';

applyTheme();

createRoot(document.getElementById('root')!).render(
  <CSPProvider disableStyleElements>
    <QueryClientProvider client={queryClient}>
      <RouterProvider router={router} />
      <Confirmations />
      <Toasts />
    </QueryClientProvider>
  </CSPProvider>,
);
