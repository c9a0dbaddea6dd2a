import { describe, expect, test } from 'vitest';
import { linkLimits } from '../../core/limits.ts';
import { startPostern, startReceiver, usePostern } from '../support/index.ts';
import { MINUTE, pass, SECOND, times } from '../support/scenario.ts';
import { bodies, flowOf, inLine, node, post, story, transform, withFlow } from './build.ts';

const shared = usePostern();

const consenting = (name: string, flow: object | null = null, settings = {}, postern = shared) =>
  withFlow(postern, flow, { name, internalCalls: true, ...settings });
const link = (source, target, settings = {}, postern = shared) =>
  postern.post('/links', { sourceId: source.id, targetId: target.id, ...settings });
const linksOf = ({ id }, postern = shared) => postern.get(`/webhooks/${id}/links`);
const waitFor = (seconds: number) => inLine(node('Wait', 'delay', { seconds }));

async function warnings({ correlationId }, postern = shared) {
  await pass(postern, SECOND);
  return (await postern.get(`/logs?correlationId=${correlationId}`)).data.map(({ message }) => message);
}

describe('a link', () => {
  const postern = shared;

  test("fires the target after the source's flow, across workspaces and past its protections", async () => {
    const receiver = await startReceiver();
    const { id: workspaceId } = await postern.post('/workspaces', { name: 'Billing' });
    const source = await consenting(
      'A',
      inLine(node('Shape', 'transform', { template: '{"changed":true}' }), post('Own', `${receiver.url}/own`)),
    );
    const closed = {
      publicUrl: false,
      requireApiKey: true,
      rateLimitPerMinute: 1,
      verification: { provider: 'github', secret: 's3cret' },
    };
    const show = node('Show', 'transform', {
      template: '[{{payload}},{{meta.source}},{{meta.callerType}},{{meta.callerId}}]',
    });
    const target = await consenting('B', inLine(show), {
      ...closed,
      workspaceId,
      destinations: [{ url: `${receiver.url}/target` }],
    });
    const { id } = await link(source, target);
    await source.run({ n: 0 });
    const run = await source.run({ n: 1, _meta: { callerId: 'forged' } }, { 'x-own-header': 'stays' });

    const [own, crossed] = receiver.requests.slice(2);
    expect([own.url, crossed.url]).toEqual(['/own', '/target']);
    expect(JSON.parse(crossed.text)).toEqual({
      n: 1,
      _meta: { source: 'flow-link', callerType: 'webhook', callerId: source.id, correlationId: run.eventId },
    });
    expect(crossed.headers).toMatchObject({ 'x-postern-flow-link': id, 'x-postern-call-stack': source.id });
    expect(crossed.headers['x-own-header']).toBeUndefined();
    expect((await target.events())[0]).toMatchObject({ type: 'flow-link', source: 'flow-link', status: 'delivered' });

    const step = run.steps.at(-1);
    expect(step).toMatchObject({
      name: 'Link to B',
      status: 'succeeded',
      output: null,
      target: { run: { status: 'succeeded', callerRunId: run.id, correlationId: run.eventId } },
    });
    expect((await postern.get(`/runs/${step.target.run.id}`)).steps[0].output).toEqual([
      { n: 1 },
      'flow-link',
      'webhook',
      source.id,
    ]);
    await pass(postern, SECOND);
    expect((await postern.get(`/runs?correlationId=${run.eventId}`)).data).toHaveLength(2);
    expect((await linksOf(target)).incoming).toMatchObject([
      { id, state: 'active', firedCount: 2, lastFiredAt: expect.any(String) },
    ]);
  });

  test('is a failed step with a warning when it waits for a flow that fails, and does not fail its own run', async () => {
    const failing = await consenting('Failing', inLine(node('Each', 'split', { path: 'payload.none' })));
    const source = await consenting('Source');
    await link(source, failing);
    const run = await source.run();
    expect(run).toMatchObject({
      status: 'succeeded',
      steps: [{ status: 'failed', target: { run: { status: 'failed' } } }],
    });
    expect(await warnings(run)).toContain('Link to Failing: its flow failed or was cancelled');
  });

  test('carries a body that cannot be parsed as it is, and keeps a test a test', async () => {
    const receiver = await startReceiver();
    const [source, target] = [
      await consenting('A'),
      await consenting('B', null, { destinations: [{ url: receiver.url }] }),
    ];
    await link(source, target);
    await source.run(new Uint8Array([0, 255, 254]), { 'content-type': 'application/octet-stream' });
    await postern.post(`/webhooks/${source.id}/test`, {});
    await postern.idle();
    expect([...receiver.requests[0].body]).toEqual([0, 255, 254]);
    expect(receiver.requests.map(({ headers }) => headers['postern-test'])).toEqual([undefined, 'true']);
    expect((await target.events()).map((event) => event.test)).toEqual([true, false]);
  });

  test('exists once per pair and direction, never to itself, and goes with either end', async () => {
    const [a, b, c] = await times(3, (index) => consenting(`N${index}`));
    await link(a, b);
    await link(b, a);
    const { id } = await link(b, c);
    expect((await postern.api('POST', '/links', { sourceId: a.id, targetId: b.id })).status).toBe(409);
    expect((await postern.api('POST', '/links', { sourceId: a.id, targetId: a.id })).status).toBe(422);
    await postern.delete(`/webhooks/${a.id}`);
    expect(await linksOf(b)).toMatchObject({ incoming: [], outgoing: [{ id }] });
    await postern.delete(`/links/${id}`);
    const { eventId } = await b.send();
    expect((await postern.get(`/events/${eventId}`)).runs).toEqual([]);
  });

  test('needs both ends enabled and consenting at each firing, and waits meanwhile', async () => {
    const [source, target] = [await consenting('A'), await consenting('B')];
    const { id } = await link(source, target);
    await target.change({ internalCalls: false });
    expect(await linksOf(target)).toMatchObject({ waitingCount: 1, incoming: [{ state: 'waiting' }] });
    expect(await warnings(await source.run())).toEqual(['Link to B: skipped, since B has internal calls off']);
    await target.change({ internalCalls: true, enabled: false });
    expect(await warnings(await source.run())).toEqual(['Link to B: skipped, since B is disabled']);
    await target.change({ enabled: true });
    await source.change({ internalCalls: false });
    expect(await warnings(await source.run())).toEqual(['Link to B: skipped, since A has internal calls off']);
    await source.change({ internalCalls: true });

    await postern.patch(`/links/${id}`, { enabled: false });
    expect(await warnings({ correlationId: (await source.send()).eventId })).toEqual([]);
    expect((await linksOf(source)).outgoing).toMatchObject([{ state: 'paused', firedCount: 0 }]);
    await postern.patch(`/links/${id}`, { enabled: true });
    await source.run();
    expect(await target.events()).toHaveLength(1);
  });

  test("waits for the target's flow if sync, counts a timeout, and does not wait if async", async () => {
    const [source, quick, slow, last] = [
      await consenting('A'),
      await consenting('Quick', waitFor(3)),
      await consenting('Slow', waitFor(600)),
      await consenting('Last', waitFor(600)),
    ];
    await link(source, quick);
    await link(source, slow);
    await link(source, last, { mode: 'async' });
    const started = await source.run();
    expect([story(started), started.waitingFor]).toEqual([['Link to Quick waiting'], 'webhook']);

    await pass(postern, 3 * SECOND);
    expect(story(await source.runOf(started.eventId))).toEqual(['Link to Quick succeeded', 'Link to Slow waiting']);
    await pass(postern, 30 * SECOND);
    const run = await source.runOf(started.eventId);
    expect([...story(run), run.status]).toEqual([
      'Link to Quick succeeded',
      'Link to Slow timed_out',
      'Link to Last succeeded',
      'succeeded',
    ]);
    expect(await warnings(run)).toEqual(['Link to Slow: its flow did not end within 30 s, and goes on']);
    expect((await linksOf(source)).outgoing.map(({ firedCount }) => firedCount)).toEqual([1, 1, 1]);
  });

  test('A → B → C → A runs each once, and logs the cut', async () => {
    const ring = [await consenting('A'), await consenting('B'), await consenting('C')];
    await times(3, (index) => link(ring[index], ring[(index + 1) % 3]));
    const run = await ring[0].run();
    expect(await times(3, async (index) => (await ring[index].events()).length)).toEqual([1, 1, 1]);
    const path = [...ring, ring[0]].map(({ id }) => id).join(' → ');
    expect(await warnings(run)).toEqual([`Link to A: skipped, since it is already on the call stack (${path})`]);
    expect(postern.logs.join()).toContain(`Correlation id: ${run.eventId}`);
  });

  test('is offered between consenting webhooks, other workspaces first', async () => {
    const own = await startPostern();
    const { id: workspaceId } = await own.post('/workspaces', { name: 'Other' });
    const made = (name: string, settings = {}) => consenting(name, null, settings, own);
    const [self, linked] = [
      await made('self'),
      await made('linked'),
      await made('a near'),
      await made('z far', { workspaceId }),
      await made('shut', { internalCalls: false }),
    ];
    await link(self, linked, {}, own);
    const offered = async (direction: string) =>
      (await own.get(`/webhooks/${self.id}/link-candidates?direction=${direction}`)).data.map(({ name }) => name);
    expect(await offered('outgoing')).toEqual(['z far', 'a near']);
    expect(await offered('incoming')).toEqual(['z far', 'a near', 'linked']);
  });

  test('never fires twice when its caller is tried again', async () => {
    const own = await startPostern();
    const [source, target] = [await consenting('A', null, {}, own), await consenting('B', null, {}, own)];
    await link(source, target, { mode: 'async' }, own);
    await own.fault('LEDGER', 'fail', { method: 'settle' });
    const { eventId } = await source.send();
    await own.idle();
    expect(await target.events()).toHaveLength(1);
    await own.heal();
    await pass(own, 30 * SECOND);
    expect((await source.runOf(eventId)).status).toBe('succeeded');
    expect(await target.events()).toHaveLength(1);
    expect((await linksOf(source, own)).outgoing[0].firedCount).toBe(1);
  });
});

describe('a Webhook node', () => {
  test('hands its record over without consent, and waits for a target that is disabled', async () => {
    const receiver = await startReceiver();
    const target = await withFlow(shared, null, {
      name: 'Next',
      enabled: false,
      destinations: [{ url: receiver.url }],
    });
    const hook = await withFlow(
      shared,
      inLine(node('Each', 'split'), node('Hand', 'webhook', { webhookId: target.id })),
    );
    const run = await hook.run([{ type: 'one' }, { type: 'two' }]);
    expect(run.steps[1]).toMatchObject({ status: 'retried', reason: 'Next is disabled' });
    await target.change({ enabled: true });
    await pass(shared, 6 * SECOND);
    expect((await target.events()).map(({ type }) => type).toSorted()).toEqual(['one', 'two']);
    expect(bodies(receiver)[0]._meta).toMatchObject({ source: 'flow-node', callerType: 'node', callerId: 'Hand' });
  });

  test("gives the target the record as it stands, and the target's event is its result", async () => {
    const receiver = await startReceiver();
    const target = await flowOf(shared, post('Send', receiver.url));
    const hand = node('Hand', 'webhook', { webhookId: target.id });
    const run = await (await flowOf(shared, transform('Shape', '{"order": {{payload.id}}}'), hand)).run({ id: 7 });
    expect(bodies(receiver)).toEqual([{ order: 7 }]);
    expect(run.steps.at(-1).output).toMatchObject({ eventId: (await target.latest()).eventId });
  });

  test("is skipped once the event's descendants have used up their budget", async () => {
    const postern = await startPostern();
    const target = await withFlow(postern, null);
    const hook = await withFlow(
      postern,
      inLine(node('Wait', 'delay'), node('Each', 'split'), node('Hand', 'webhook', { webhookId: target.id })),
    );
    const { eventId } = await hook.run([1, 2]);
    await postern.ledgerSql(`WITH RECURSIVE counter (n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM counter WHERE n < ${linkLimits.descendants})
      INSERT INTO descendants SELECT seq, 'earlier ' || counter.n FROM runs, counter`);
    await pass(postern, MINUTE);
    const run = await hook.runOf(eventId);
    expect(story(run).slice(2)).toEqual(['Hand succeeded', 'Hand skipped']);
    expect(run.logs[0].message).toContain('at most 2500 others');
  });
});

describe('a chain', () => {
  async function chained(answer, destination = {}) {
    const [first, second] = [await startReceiver(answer), await startReceiver()];
    const next = await withFlow(shared, null, { name: 'Next', destinations: [{ url: second.url }] });
    const hook = await withFlow(shared, null, { destinations: [{ url: first.url, chainTo: next.id, ...destination }] });
    return { first, second, next, hook };
  }

  test("makes a successful delivery's whole reply an event, up to the limit", async () => {
    const body = Buffer.alloc(linkLimits.chainReplyBytes, 0xfe);
    const { first, second, hook } = await chained(500);
    const { eventId } = await hook.send();
    await shared.idle();
    first.answer({ status: 200, headers: { 'content-type': 'application/x-thing' }, body });
    await pass(shared, 6 * SECOND);
    expect(second.requests).toHaveLength(1);
    expect(second.requests[0].body.equals(body)).toBe(true);
    expect(second.requests[0].headers).toMatchObject({
      'content-type': 'application/x-thing',
      'x-postern-call-stack': hook.id,
    });
    expect(story(await hook.runOf(eventId))).toEqual(['Chain to Next succeeded']);

    first.answer({ status: 200, body: Buffer.alloc(linkLimits.chainReplyBytes + 1) });
    expect(await hook.run()).toMatchObject({ status: 'failed', reason: expect.stringContaining('over 256 KiB') });
    expect(second.requests).toHaveLength(1);
  });

  test('masks an echoed secret, and is under the loop guard', async () => {
    const { second, next, hook } = await chained(
      ({ headers }) => ({ status: 200, body: `got ${headers.authorization}` }),
      { auth: { type: 'bearer', token: 'very-secret' } },
    );
    await shared.patch(`/destinations/${next.destinations[0].id}`, { chainTo: hook.id });
    const run = await hook.run();
    expect(second.requests.map(({ text }) => text)).toEqual(['got Bearer ********']);
    expect(await hook.events()).toHaveLength(1);
    expect((await warnings(run))[0]).toContain('already on the call stack');
    expect((await shared.api('PATCH', `/destinations/${next.destinations[0].id}`, { chainTo: next.id })).status).toBe(
      422,
    );
  });
});

describe('a webhook that a node or a chain fires', () => {
  const postern = shared;
  const refusal = async ({ id }) => (await postern.api('DELETE', `/webhooks/${id}`)).body?.error;

  test('lists them, and is deleted only with force', async () => {
    const target = await withFlow(postern, null, { name: 'Target' });
    const source = await withFlow(postern, inLine(node('Hand', 'webhook', { webhookId: target.id })), {
      name: 'Source',
      destinations: [{ name: 'Shop', url: (await startReceiver()).url, chainTo: target.id }],
    });
    const ends = { sourceId: source.id, sourceName: 'Source', targetId: target.id };
    for (const end of [source, target]) {
      expect((await linksOf(end)).nodesAndChains).toEqual([
        { kind: 'node', name: 'Hand', ...ends },
        { kind: 'chain', name: 'Shop', ...ends },
      ]);
    }
    expect(await refusal(target)).toMatchObject({
      code: 'in_use',
      message: expect.stringContaining('the node "Hand" of Source and the chain from "Shop" of Source'),
    });
    expect((await target.send()).status).toBe(200);
    await postern.delete(`/webhooks/${target.id}?force=true`);
  });

  test('stays for a waiting run of an earlier flow', async () => {
    const target = await withFlow(postern, null);
    const source = await flowOf(
      postern,
      node('Wait', 'delay', { seconds: 5 }),
      node('Hand', 'webhook', { webhookId: target.id }),
    );
    await source.run();
    await source.save(inLine());
    expect((await refusal(target)).message).toContain('unfinished runs of orders');
    await pass(postern, 5 * SECOND);
    expect(await target.events()).toHaveLength(1);
    expect(await refusal(target)).toBeUndefined();
  });
});
