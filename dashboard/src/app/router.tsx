import { createRootRoute, createRoute, createRouter, Outlet } from '@tanstack/react-router';
import { Suspense } from 'react';
import { queryString } from '~/api/client.ts';
import { Failure, Loading, NoSuchPage } from '~/ui/states.tsx';
import { contributions } from './features.ts';
import { SignedIn } from './signed-in.tsx';

const root = createRootRoute({
  component: () => (
    <Suspense>
      <Outlet />
    </Suspense>
  ),
});

const shell = createRoute({ getParentRoute: () => root, id: 'shell', component: SignedIn });

const routesOf = (isPublic: boolean) =>
  [...contributions('pages'), { path: '$', component: NoSuchPage }]
    .filter((page) => Boolean('isPublic' in page && page.isPublic) === isPublic)
    .map(({ path, component: Component }) =>
      createRoute({
        getParentRoute: () => (isPublic ? root : shell),
        path,
        remountDeps: ({ params }) => params,
        component: () => (
          <Suspense fallback={<Loading />}>
            <Component />
          </Suspense>
        ),
      }),
    );

export const router = createRouter({
  routeTree: root.addChildren([...routesOf(true), shell.addChildren(routesOf(false))]),
  // The router's own codec reads values as JSON, which would round a long number that someone searches for.
  parseSearch: (search) => Object.fromEntries(new URLSearchParams(search)),
  stringifySearch: queryString,
  scrollRestoration: true,
  // Most often a script of an earlier build is gone, which a reload mends.
  defaultErrorComponent: ({ error }) => <Failure error={error as Error} retry={() => location.reload()} />,
});
