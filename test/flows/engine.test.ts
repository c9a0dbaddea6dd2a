import { describe, expect, test } from 'vitest';
import { startReceiver, until, usePostern } from '../support/index.ts';
import { DAY, download, pass, SECOND, times } from '../support/scenario.ts';
import { adding, bodies, inLine, node, post, story, transform, withFlow } from './build.ts';

const postern = usePostern();
const split = node('Each', 'split');

describe('a run', () => {
  test("gets the event as it arrived, whatever a destination's filter and transform do", async () => {
    const [target, receiver] = [await startReceiver(), await startReceiver()];
    const destinations = [
      { url: target.url, transform: '{"only":{{payload.a}}}' },
      { url: target.url, filter: { eventTypes: ['never'] } },
    ];
    const hook = await withFlow(postern, inLine(post('Send', receiver.url)), { destinations });
    const run = await hook.run({ a: 1, b: 2 });

    expect(bodies(target)).toEqual([{ only: 1 }]);
    expect(bodies(receiver)).toEqual([{ a: 1, b: 2 }]);
    expect(run).toMatchObject({ status: 'succeeded', flowVersion: 1, correlationId: run.eventId, trigger: 'initial' });
    expect((await postern.get(`/events/${run.eventId}`)).status).toBe('delivered');
  });

  test("shows each step's input and output with every digit", async () => {
    const receiver = await startReceiver({
      status: 201,
      headers: { 'content-type': 'application/json' },
      body: '{"made":7}',
    });
    const flow = inLine(
      transform('Shape', '{"id":{{payload.p_id}}}'),
      post('Send', receiver.url),
      transform('Both', '[{{$("Shape").id}},{{$("Send").body.made}},{{$("Webhook").note}}]'),
    );
    const run = await (await withFlow(postern, flow)).run('{"p_id":7615917337495251231,"note":"hi"}');

    expect(story(run)).toEqual(['Shape succeeded', 'Send succeeded', 'Both succeeded']);
    const text = (await download(postern, `/runs/${run.id}`)).bytes.toString();
    expect(text).toContain('"input":{"p_id":7615917337495251231,"note":"hi"},"output":{"id":7615917337495251231}');
    expect(text).toContain('"output":[7615917337495251231,7,"hi"]');
    expect(run.path.map(({ nodeId }) => nodeId)).toEqual(['Shape', 'Send', 'Both']);
  });

  test('takes the items of a Split one at a time, and fails only those that fail', async () => {
    const receiver = await startReceiver(({ text }) => (text.includes('bad') ? 400 : 200));
    const hook = await withFlow(postern, inLine(split, post('Send', receiver.url)));
    const items = Array.from({ length: 120 }, (_, index) => ({ index, note: index === 7 ? 'bad' : 'good' }));
    const run = await hook.run(items);

    expect(bodies(receiver)).toEqual(items);
    expect(new Set(receiver.requests.map(({ headers }) => headers['idempotency-key'])).size).toBe(120);
    expect(run).toMatchObject({ status: 'failed', stepCount: 121, moreStepsAfter: 100 });
    expect((await postern.get(`/runs/${run.id}?after=100`)).steps.at(-1)).toMatchObject({
      item: 119,
      input: items[119],
    });

    receiver.answer(200);
    await postern.post(`/runs/${run.id}/resume`);
    await postern.idle();
    expect(bodies(receiver).slice(120)).toEqual([items[7]]);
    expect(receiver.requests[120].headers['idempotency-key']).toBe(receiver.requests[7].headers['idempotency-key']);
    expect((await hook.runOf(run.eventId)).status).toBe('succeeded');
  });

  test('retries a node without repeating the ones before it, then takes the error branch', async () => {
    const [first, broken, fallback] = [await startReceiver(), await startReceiver(503), await startReceiver()];
    const line = inLine(
      post('First', first.url),
      post('Second', broken.url, {
        retry: { maxRetries: 2, delaySeconds: 60, strategy: 'linear', maxTotalSeconds: null },
      }),
    );
    const hook = await withFlow(
      postern,
      adding(
        line,
        'Second.error',
        node('Report', 'http', {
          url: fallback.url,
          send: 'template',
          template: '{"status":{{$("Second").status}},"n":{{payload.n}}}',
        }),
      ),
    );
    const waiting = await hook.run({ n: 1 });
    expect(waiting).toMatchObject({ status: 'pending', waitingFor: 'retry' });
    expect((await postern.get(`/events/${waiting.eventId}`)).status).toBe('pending');

    await pass(postern, 140 * SECOND, 70 * SECOND);
    const run = await hook.runOf(waiting.eventId);
    expect(story(run)).toEqual([
      'First succeeded',
      'Second retried',
      'Second retried',
      'Second failed',
      'Report succeeded',
    ]);
    expect(run.status).toBe('succeeded');
    expect(first.requests).toHaveLength(1);
    expect(bodies(fallback)).toEqual([{ status: 503, n: 1 }]);
  });

  test('keeps the version that it started with, through a delay of days', async () => {
    const receiver = await startReceiver();
    const delay = node('Wait', 'delay', { seconds: 3 * 86_400 });
    const hook = await withFlow(postern, inLine(delay, post('Send', `${receiver.url}/old`)));
    const run = await hook.run();
    expect(run.waitingFor).toBe('delay');
    await hook.save(inLine(post('Send', `${receiver.url}/new`)));
    await hook.save(inLine(post('Send', `${receiver.url}/newer`)));
    await hook.run();

    await pass(postern, 3 * DAY - 60 * SECOND);
    expect(receiver.requests.map(({ url }) => url)).toEqual(['/newer']);
    await pass(postern, 61 * SECOND);
    expect(receiver.requests.map(({ url }) => url)).toEqual(['/newer', '/old']);
    expect((await hook.runOf(run.eventId)).flow.nodes).toHaveLength(2);
  });

  test('binds parameters, which destinations can read too', async () => {
    const [target, receiver] = [await startReceiver(), await startReceiver()];
    const params = {
      order: '${Webhook::Body.order_id}',
      who: 'user ${Webhook::Headers.X-User}',
      broken: '{{payload.note | round}}',
    };
    const destinations = [{ url: target.url, transform: '{"order":{{params.order}}}' }];
    const hook = await withFlow(
      postern,
      inLine(transform('Shape', '[{{params.order}},{{params.who}}]'), post('Send', receiver.url)),
      { params, destinations },
    );
    const run = await hook.run({ order_id: 1234, note: 'text' }, { 'x-user': 'kim' });

    expect(run.params).toEqual({ order: 1234, who: 'user kim', broken: null });
    expect(run.logs).toMatchObject([{ level: 'warning', message: expect.stringContaining('Parameter broken') }]);
    expect(bodies(receiver)).toEqual([[1234, 'user kim']]);
    expect(bodies(target)).toEqual([{ order: 1234 }]);
    expect(Object.keys((await hook.change({ params: { broken: null } })).params)).toEqual(['order', 'who']);
  });

  test("drops a sender's _meta, and does not believe it", async () => {
    const hook = await withFlow(postern, inLine(transform('Shape', '[{{payload}},{{meta.source}},{{meta.callerId}}]')));
    const run = await hook.run(
      { a: 1, _meta: { source: 'flow-link', callerId: 'wh_forged' } },
      { 'x-postern-call-stack': 'wh_x' },
    );
    expect(run.steps[0].output).toEqual([{ a: 1 }, 'call', null]);
  });

  test('fails visibly on a body that cannot be parsed, which is still delivered', async () => {
    const target = await startReceiver();
    const hook = await withFlow(postern, inLine(transform('Shape', '{{payload.a}}')), {
      destinations: [{ url: target.url }],
    });
    const run = await hook.run('{"a":', { 'content-type': 'application/json' });
    expect(run).toMatchObject({ status: 'failed', reason: expect.stringContaining('cannot be read as JSON') });
    expect(target.requests[0].text).toBe('{"a":');
    expect((await postern.api('DELETE', `/webhooks/${hook.id}`)).status).toBe(409);
    await postern.post(`/runs/${run.id}/cancel`);
    expect((await postern.get(`/events/${run.eventId}`)).status).toBe('cancelled');
  });

  test('runs again on a replay only with runFlow', async () => {
    const [target, receiver] = [await startReceiver(), await startReceiver()];
    const hook = await withFlow(postern, inLine(post('Send', receiver.url)), { destinations: [{ url: target.url }] });
    const { eventId } = await hook.run();
    await postern.post(`/events/${eventId}/replay`);
    await postern.post(`/events/${eventId}/replay`, { runFlow: true, destinationIds: [] });
    await postern.idle();
    expect([target.requests.length, receiver.requests.length]).toEqual([2, 2]);
    expect((await postern.get(`/events/${eventId}`)).runs.map(({ trigger }) => trigger)).toEqual(['initial', 'replay']);
  });

  test('that is cancelled ends after the step that is under way', async () => {
    let release;
    const [slow, after] = [
      await startReceiver(() => new Promise((resolve) => (release = resolve))),
      await startReceiver(),
    ];
    const hook = await withFlow(postern, inLine(post('Slow', slow.url), post('After', after.url)));
    const { eventId } = await hook.send();
    await slow.waitFor(1);
    await postern.post(`/runs/${(await hook.runOf(eventId)).id}/cancel`);
    release(200);
    await until(async () => (await hook.runOf(eventId)).status === 'cancelled');
    expect(story(await hook.runOf(eventId))).toEqual(['Slow succeeded']);
    expect(after.requests).toEqual([]);
    expect((await postern.get(`/events/${eventId}`)).status).toBe('cancelled');
  });

  test('goes with its event when that is erased', async () => {
    const hook = await withFlow(postern, inLine(transform('Shape', '[{{payload.email}}]'), node('Wait', 'delay')));
    const run = await hook.run({ email: 'erased@example.com' });
    await postern.delete(`/events/${run.eventId}`);
    expect((await postern.api('GET', `/runs/${run.id}`)).status).toBe(404);
    expect(await postern.ledgerSql("SELECT 1 FROM steps WHERE record LIKE '%erased@%'")).toEqual([]);
    expect((await postern.get(`/runs?webhookId=${hook.id}`)).data).toEqual([]);
  });
});

describe('failed runs', () => {
  test('raise one alert, and resume in bulk under the mended flow', async () => {
    const [before, receiver] = [
      await startReceiver(),
      await startReceiver(({ url }) => (url === '/right' ? 200 : 404)),
    ];
    const { id: workspaceId } = await postern.post('/workspaces', { name: 'Alerting' });
    const alerts = await withFlow(postern, null, { workspaceId });
    await postern.patch(`/workspaces/${workspaceId}`, { alertWebhookId: alerts.id });
    const to = (path: string) => inLine(post('Before', before.url), post('Send', receiver.url + path));
    const hook = await withFlow(postern, to('/wrong'), { workspaceId });
    await times(3, (n) => hook.send({ n }));
    await pass(postern, 6 * SECOND);

    expect((await alerts.events()).map(({ type }) => type)).toEqual(['run.failed']);
    expect((await postern.get(`/events?webhookId=${hook.id}&status=failed`)).data).toHaveLength(3);
    expect((await postern.get(`/logs?webhookId=${hook.id}&level=error&limit=2`)).nextCursor).not.toBeNull();

    await hook.save(to('/right'));
    const job = await postern.post('/bulk-jobs', {
      action: 'resume',
      filter: { webhookId: hook.id },
      latestFlow: true,
    });
    await postern.idle();
    expect(await postern.get(`/bulk-jobs/${job.id}`)).toMatchObject({ status: 'done', total: 3, applied: 3 });
    expect((await postern.get(`/runs?webhookId=${hook.id}&status=succeeded`)).data).toHaveLength(3);
    expect(before.requests).toHaveLength(3);
  });
});

describe('a test of a flow', () => {
  test('runs a draft on a stored event, or from a step, and reaches no destination', async () => {
    const target = await startReceiver();
    const shape = transform('Shape', '{"n":{{payload.n}}}');
    const hook = await withFlow(postern, inLine(shape), { destinations: [{ url: target.url }] });
    const real = await hook.run({ n: 4 });
    const flow = inLine(shape, transform('More', '[{{$("Shape").n}},{{meta.test}}]'));

    const drafted = await postern.post(`/webhooks/${hook.id}/flow/test`, { flow, eventId: real.eventId });
    expect(drafted).toMatchObject({ status: 'succeeded', trigger: 'test', flowVersion: null });
    expect(drafted.steps[1].output).toEqual([4, true]);

    const changed = { ...flow, nodes: [transform('Shape', '{"n":0}'), flow.nodes[1]] };
    const from = { runId: real.id, step: 1, nodeId: 'More' };
    expect((await postern.post(`/webhooks/${hook.id}/flow/test`, { flow: changed, from })).steps[1].output).toEqual([
      4,
      true,
    ]);
    expect(target.requests).toHaveLength(1);
    expect((await postern.get(`/webhooks/${hook.id}/flow`)).nodes).toHaveLength(1);
  });

  test('and a save refuse a flow that names what does not exist, or was changed meanwhile', async () => {
    const hook = await withFlow(postern, inLine(split));
    const save = (flow: object, headers = {}) => postern.api('POST', `/webhooks/${hook.id}/flow`, flow, { headers });
    expect((await save(inLine(node('Hand', 'webhook', { webhookId: hook.id })))).body.error.message).toContain(
      'another webhook of this workspace',
    );
    expect((await save(inLine(post('Send', 'https://10.0.0.1/')))).status).toBe(422);
    expect((await save(inLine(split), { 'if-match': '0' })).status).toBe(412);
    expect((await save(inLine(split), { 'if-match': '1' })).body.version).toBe(2);
  });
});
