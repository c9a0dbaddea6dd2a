import type { Stage } from './stage.ts';

const ID = /(?<=")(?!req_)[a-z]+_(?:[0-9a-v]{16,}|default)(?=")/g;
const REQUIRED: Record<string, string> = {
  '/stats/unaccepted': '?from=2020-01-01T00:00:00Z&to=2100-01-01T00:00:00Z',
  '/events/search': '?text=order',
  '/data-sources/{id}/columns': '?table=contacts',
};

/** Calls each GET route of the OpenAPI document, for every id that any reply has named. Gives those without a 200. */
export async function readEverything({ api, get, markers }: Stage) {
  const { paths } = await get('/openapi.json');
  const routes = Object.keys(paths)
    .filter((path) => paths[path].get)
    .map((path) => path.replace('/api/v1', ''));
  const unanswered = new Set(routes);
  const read = async (route: string, id = '') => {
    const { status } = await api('GET', route.replace('{id}', id) + (REQUIRED[route] ?? ''));
    if (status >= 500) throw new Error(`GET ${route} answered ${status} for ${id}`);
    if (status === 200) unanswered.delete(route);
    return status;
  };

  for (const route of routes.filter((each) => !each.includes('{id}'))) await read(route);

  const ids = new Set<string>();
  let searched = 0;
  const collectIds = () => {
    for (const { bytes } of markers.seen.slice(searched))
      for (const id of bytes.toString().match(ID) ?? []) ids.add(id);
    searched = markers.seen.length;
  };
  /** The first id of each kind is tried on every route, to learn which take that kind. */
  const routesByKind = new Map<string, string[]>();
  collectIds();
  for (const id of ids) {
    const [kind] = id.split('_');
    const candidates = routesByKind.get(kind) ?? routes.filter((route) => route.includes('{id}'));
    const statuses = await Promise.all(candidates.map((route) => read(route, id)));
    const families = candidates.filter((_, index) => statuses[index] === 200).map((route) => route.split('/')[1]);
    if (!routesByKind.has(kind)) {
      routesByKind.set(
        kind,
        candidates.filter((route) => families.includes(route.split('/')[1])),
      );
    }
    collectIds();
  }
  return [...unanswered];
}
