// Flows and links that lead back to their own webhook over HTTP.
import { expect, test } from 'vitest';
import { usePostern } from '../support/index.ts';
import { inLine, post, withFlow } from './build.ts';

const postern = usePostern();

test('an HTTP Request aimed at its own webhook stops at the hop limit, and a resume goes round only once', async () => {
  const hook = await withFlow(postern, null);
  await hook.save(inLine(post('Again', hook.url)));
  await hook.run({});
  const stopped = await hook.latest();
  expect(stopped).toMatchObject({ status: 'failed', stepCount: 0, reason: expect.stringContaining('in a loop') });
  expect(await hook.events()).toHaveLength(6);

  await postern.post(`/runs/${stopped.id}/resume`);
  await postern.idle();
  expect((await hook.runOf(stopped.eventId)).status).toBe('succeeded');
  expect(await hook.events()).toHaveLength(7);
});

test('a link does not fire for an event at the hop limit', async () => {
  const source = await withFlow(postern, null, { internalCalls: true });
  const target = await withFlow(postern, inLine(post('Back', source.url)), { internalCalls: true });
  await postern.post('/links', { sourceId: source.id, targetId: target.id, mode: 'async' });
  await source.run({});
  expect([(await source.events()).length, (await target.events()).length]).toEqual([6, 5]);
  expect(await source.latest()).toMatchObject({ status: 'failed', steps: [] });
});
