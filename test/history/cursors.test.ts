import { expect, test } from 'vitest';
import { newThings } from '../accounts/things.ts';
import { startReceiver, usePostern } from '../support/index.ts';
import { pass, SECOND } from '../support/scenario.ts';

const postern = usePostern({ env: { POSTERN_D1_SOURCES: 'CRM:ws_default' } });

test('every list follows its own cursors, and refuses any other', async () => {
  const { url } = await startReceiver(500);
  const things = newThings(postern, url);
  // Two of each, so that lists have a second page.
  for (const each of [things, newThings(postern, url)]) {
    for (const kind of ['members', 'invitations', 'api-keys', 'signing-secrets', 'credentials', 'events', 'runs'])
      await each.the(kind);
  }
  await things.the('workspaces');
  await pass(postern, 10 * SECOND);
  const foreign = await things.idOf('links');

  const { paths } = await postern.get('/openapi.json');
  const lists = Object.keys(paths).filter((path) => paths[path].get?.parameters?.some(({ name }) => name === 'cursor'));
  const paged: string[] = [];
  for (const pattern of lists) {
    const path = pattern.includes('{id}') ? pattern.replace('{id}', await things.idOf(pattern.split('/')[1])) : pattern;
    const query = `${path}?limit=1${path.endsWith('/search') ? '&text=A' : ''}`;
    const { nextCursor } = await postern.get(query);
    if (nextCursor) {
      await postern.get(`${query}&cursor=${nextCursor}`);
      paged.push(pattern);
    }
    for (const cursor of ['zzz', '-1', foreign, `${nextCursor}.x`]) {
      const { status, body } = await postern.api('GET', `${query}&cursor=${cursor}`);
      expect([status, body.error?.fields], `${pattern} with ${cursor}`).toMatchObject([422, [{ path: 'cursor' }]]);
    }
  }
  expect(paged).toEqual(
    expect.arrayContaining(['/events', '/deliveries', '/runs', '/logs', '/workspaces', '/members', '/invitations']),
  );
});
