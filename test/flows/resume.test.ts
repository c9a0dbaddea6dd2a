// Resuming a failed run under a flow that has changed since.
import { expect, test } from 'vitest';
import { startReceiver, usePostern } from '../support/index.ts';
import { adding, bodies, inLine, node, post, requiring, withFlow } from './build.ts';

const postern = usePostern();

/** Look → Book, with a run that has failed at Book. */
async function failedAtBook() {
  const [lookup, target] = [await startReceiver({ status: 200, body: '{"ref":"R-1"}' }), await startReceiver(400)];
  const look = post('Look', lookup.url);
  const book = (reads = 'Look') =>
    node('Book', 'http', { url: target.url, send: 'template', template: `{{$("${reads}").body.ref}}` });
  const hook = await withFlow(postern, inLine(look, book()));
  const run = await hook.run({});
  target.answer(200);
  const resume = async (latestFlow = true) => {
    const answer = await postern.api('POST', `/runs/${run.id}/resume`, { latestFlow });
    await postern.idle();
    return answer;
  };
  return { lookup, target, look, book, hook, run, resume };
}

test('a node that was renamed still gives its result', async () => {
  const { lookup, target, look, book, hook, resume } = await failedAtBook();
  // Its old name goes to a new node, which must not be taken for it.
  await hook.save(inLine(node('Look', 'filter', {}, { id: 'new' }), { ...look, name: 'Find' }, book('Find')));
  await resume();
  expect([bodies(target), lookup.requests.length]).toEqual([['R-1', 'R-1'], 1]);
  expect((await hook.latest()).status).toBe('succeeded');
});

test.each([
  [
    'the failed node is replaced',
    ({ look, book }) => inLine(look, { ...book(), id: 'new' }),
    '"Book", where the run stopped',
  ],
  [
    'the failed node is disconnected',
    ({ look }) => ({ ...inLine(look), nodes: [look, node('Book', 'filter')] }),
    '"Book", where the run stopped',
  ],
  [
    'the node that it reads is replaced',
    ({ look, book }) => inLine({ ...look, id: 'new' }, book()),
    '"Book" reads the result of "Look"',
  ],
  [
    'the node that it reads is of another type',
    ({ book }) => inLine(node('Look', 'filter'), book()),
    '"Book" reads the result of "Look"',
  ],
  [
    'it reads a node added before it',
    ({ look, book }) => inLine(look, node('New', 'filter'), book('New')),
    '"Book" reads the result of "New"',
  ],
  ['the flow is removed', () => inLine(), 'no longer has a flow'],
])('it is refused, and the run stays as it was, when %s', async (_, change, problem) => {
  const scene = await failedAtBook();
  const { target, hook, run, resume } = scene;
  await hook.save(change(scene));
  expect(await resume()).toMatchObject({ status: 409, body: { error: { message: expect.stringContaining(problem) } } });

  const job = await postern.post('/bulk-jobs', { action: 'resume', filter: { webhookId: hook.id }, latestFlow: true });
  await postern.idle();
  expect(await postern.get(`/bulk-jobs/${job.id}`)).toMatchObject({
    applied: 0,
    passedOver: 1,
    leftOut: [{ reason: 'flow_changed', count: 1 }],
  });
  expect(await hook.latest()).toEqual({ ...run, latestFlowProblem: expect.stringContaining(problem) });

  await resume(false);
  expect(bodies(target)).toEqual(['R-1', 'R-1']);
});

test('a node on a branch that the run did not take may have no result', async () => {
  const { target, look, book, hook, resume } = await failedAtBook();
  const flow = adding(inLine(look, book('Other')), 'Look.error', node('Other', 'filter'));
  await hook.save({ ...flow, edges: [...flow.edges, { from: 'Other', to: 'Book' }] });
  await resume();
  expect(bodies(target)).toEqual(['R-1', null]);
});

test('it is refused when the validator that the deliveries wait for has moved before the failed node', async () => {
  const lookup = await startReceiver(400);
  const [look, check] = [post('Look', lookup.url), requiring('a', { holdDestinations: true })];
  const hook = await withFlow(postern, inLine(look, check), { destinations: [{ url: lookup.url }] });
  const run = await hook.run({ a: 1 });
  await hook.save(inLine(check, look));
  const { body } = await postern.api('POST', `/runs/${run.id}/resume`, { latestFlow: true });
  expect(body.error.message).toContain('the deliveries wait for "Check"');
});

test('a bulk resume leaves out the tests of drafts, unless it is asked to include tests', async () => {
  const { target, hook } = await failedAtBook();
  const sandbox = await startReceiver(400);
  await postern.post(`/webhooks/${hook.id}/flow/test`, { flow: inLine(post('Draft', sandbox.url)), payload: {} });
  const request = { action: 'resume', filter: { webhookId: hook.id } };
  expect(await postern.post('/bulk-jobs/count', request)).toMatchObject({ count: 1, leftOut: [{ reason: 'tests' }] });

  await postern.post('/bulk-jobs', request);
  await postern.idle();
  expect([target.requests.length, sandbox.requests.length]).toEqual([2, 1]);
  await postern.post('/bulk-jobs', { ...request, include: ['tests'] });
  await postern.idle();
  expect([target.requests.length, sandbox.requests.length]).toEqual([2, 2]);
});
