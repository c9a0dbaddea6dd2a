import { describe, expect, test } from 'vitest';
import { startReceiver, usePostern } from '../support/index.ts';
import { times } from '../support/scenario.ts';
import { bodies, inLine, messages, NO_RETRIES, node, requiring, story, withFlow } from './build.ts';
import { addCredential, json, startModel } from './nodes-support.ts';

const postern = usePostern();
const sync = { responseMode: 'sync' };

async function asking(turns: Parameters<typeof startModel>[1][], settings = {}, more = {}) {
  const model = await startModel('openai', ...turns);
  const credential = await addCredential(postern, model.settings);
  return { model, ask: node('Ask', 'ai', { credential, model: 'any', ...settings }, more) };
}

const consenting = (name: string, flow: object | null = null, settings = {}) =>
  withFlow(postern, flow, { name, internalCalls: true, ...settings });
const linksOf = ({ id }) => postern.get(`/webhooks/${id}/links`);

describe('a link from an AI node', () => {
  async function linked() {
    const receiver = await startReceiver();
    const { ask } = await asking([{ text: 'one' }, { text: 'two' }]);
    const source = await withFlow(postern, inLine(node('Each', 'split'), ask), { name: 'Source' });
    const target = await consenting('Target', null, { destinations: [{ url: receiver.url }] });
    await postern.post('/links', { sourceId: source.id, sourceNodeId: 'Ask', targetId: target.id });
    return { receiver, source, target };
  }

  test("fires with each answer, and needs only the target's consent", async () => {
    const { receiver, source, target } = await linked();
    const run = await source.run([1, 2]);
    const _meta = { source: 'flow-link', callerType: 'ai-node', callerId: 'Ask', correlationId: run.eventId };
    expect(bodies(receiver).toSorted((a, b) => a.text.localeCompare(b.text))).toEqual([
      { text: 'one', _meta },
      { text: 'two', _meta },
    ]);
    expect(await linksOf(source)).toMatchObject({
      waitingCount: 0,
      outgoing: [{ state: 'active', sourceNodeName: 'Ask', firedCount: 2 }],
    });

    await target.change({ internalCalls: false });
    expect(messages(await source.run([3]))).toEqual(['Link to Target: skipped, since Target has internal calls off']);
    expect(receiver.requests).toHaveLength(2);
  });

  test('is not fired by a test of the flow', async () => {
    const { source, target } = await linked();
    const run = await postern.post(`/webhooks/${source.id}/flow/test`, { payload: [1] });
    await postern.idle();
    expect(story(await postern.get(`/runs/${run.id}`))).toEqual(['Each succeeded', 'Ask succeeded']);
    expect(await target.events()).toEqual([]);
  });

  test('goes with its node, and can leave no other kind of node', async () => {
    const { source, target } = await linked();
    await source.save(inLine(node('Ask', 'filter')));
    expect((await linksOf(target)).incoming).toEqual([]);
    const again = await postern.api('POST', '/links', {
      sourceId: source.id,
      sourceNodeId: 'Ask',
      targetId: target.id,
    });
    expect(again.body.error.fields).toMatchObject([{ path: 'sourceNodeId' }]);
  });
});

describe('a webhook as a tool', () => {
  async function calling(target, tool = {}) {
    const tools = [{ name: 'look_up', webhookId: target.id, ...tool }];
    const { model, ask } = await asking([{ calls: [['look_up', { order: 7 }]] }, { text: 'done' }], { tools });
    const caller = await withFlow(postern, inLine(ask), { name: 'Caller' });
    return { model, caller, toldModel: () => model.asked(1).messages.at(-1).content };
  }

  test("gets the model's arguments as its payload, and its flow's result returns to the model", async () => {
    const receiver = await startReceiver();
    const { id: workspaceId } = await postern.post('/workspaces', { name: 'Elsewhere' });
    const answer = node('Answer', 'transform', { template: '{"order":{{payload.order}},"by":{{meta.callerType}}}' });
    const target = await consenting('Orders', inLine(answer), { workspaceId, destinations: [{ url: receiver.url }] });
    const { caller, toldModel } = await calling(target);
    const run = await caller.run();

    expect(story(run)).toEqual(['Ask succeeded', 'Tool Orders succeeded', 'Ask succeeded']);
    expect(JSON.parse(toldModel())).toEqual({ order: 7, by: 'ai-node' });
    expect([run.steps[1].input, run.steps[1].output]).toEqual([{ order: 7 }, { order: 7, by: 'ai-node' }]);
    expect(bodies(receiver)).toMatchObject([{ order: 7, _meta: { source: 'ai-tool', callerId: 'Ask' } }]);
    expect(receiver.requests[0].headers).toMatchObject({
      'x-postern-ai-tool': 'Ask',
      'x-postern-call-stack': caller.id,
    });
    expect(await target.events()).toMatchObject([{ type: 'ai-tool', source: 'ai-tool' }]);

    const [shown] = (await linksOf(target)).incoming;
    expect(shown).toMatchObject({ kind: 'tool', state: 'active', source: { name: 'Caller' }, firedCount: 1 });
    for (const method of ['PATCH', 'DELETE'])
      expect((await postern.api(method, `/links/${encodeURIComponent(shown.id)}`, {})).status).toBe(404);
  });

  test('is a failed step when its flow fails, with the error that the model got', async () => {
    const target = await consenting('Orders', inLine(node('Each', 'split', { path: 'payload.order' })));
    const { caller, toldModel } = await calling(target);
    const run = await caller.run();
    expect(story(run)).toEqual(['Ask succeeded', 'Tool Orders failed', 'Ask succeeded']);
    expect(run.steps[1]).toMatchObject({ input: { order: 7 }, output: { error: toldModel() } });
  });

  test('shows as paused when it is disabled, and is then neither offered nor fired', async () => {
    const target = await consenting('Orders');
    const { caller, model, toldModel } = await calling(target, { enabled: false });
    await caller.run();
    expect((await linksOf(target)).incoming).toMatchObject([{ kind: 'tool', state: 'paused' }]);
    expect([model.asked(0).tools, toldModel(), await target.events()]).toEqual([
      undefined,
      'There is no such tool.',
      [],
    ]);
  });

  test('is skipped without consent, and the model is told', async () => {
    const target = await withFlow(postern, null, { name: 'Orders' });
    const { caller, toldModel } = await calling(target);
    const run = await caller.run();
    expect([run.status, ...messages(run)]).toEqual([
      'succeeded',
      'Tool Orders: skipped, since Orders has internal calls off',
    ]);
    expect(toldModel()).toBe('The tool was not called, since Orders has internal calls off.');
    expect(await linksOf(target)).toMatchObject({ waitingCount: 1, incoming: [{ state: 'waiting', firedCount: 0 }] });
  });

  test('is skipped when it is already on the call stack', async () => {
    const first = await consenting('First');
    const { caller, toldModel } = await calling(first);
    await caller.change({ internalCalls: true });
    await postern.post('/links', { sourceId: first.id, targetId: caller.id });
    await first.run();
    expect(toldModel()).toContain('already on the call stack');
    expect(await first.events()).toHaveLength(1);
  });

  test('tells the model why its flow failed', async () => {
    const { caller, toldModel } = await calling(
      await consenting('Broken', inLine(node('Each', 'split', { path: 'payload.order' }))),
    );
    await caller.run();
    expect(toldModel()).toMatch(/^Each: .* not a list/);
  });
});

describe('a sync call to a flow with an AI node', () => {
  test("gets the node's output, and a repeat gets the same without asking again", async () => {
    const { model, ask } = await asking([{ text: 'first' }, { text: 'second' }]);
    const hook = await withFlow(postern, inLine(ask), sync);
    const answers = await times(2, () => hook.send({}, { 'idempotency-key': 'one' }));
    expect(answers.map(({ status, text }) => `${status} ${text}`)).toEqual(Array(2).fill('200 {"text":"first"}'));
    expect(model.requests).toHaveLength(1);
  });

  test('gets 500 with the reason when the node fails', async () => {
    const { model, ask } = await asking([], {}, NO_RETRIES);
    model.answer(json({ error: { message: 'no such model' } }, 404));
    expect(await (await withFlow(postern, inLine(ask), sync)).send()).toMatchObject({
      status: 500,
      body: { error: { code: 'flow_failed', message: expect.stringMatching(/Ask: .*no such model/) } },
    });
  });

  test("gets a validator's rejection at once, and its acceptance only if the AI node is not reached", async () => {
    const { model, ask } = await asking([{ text: 'hello' }]);
    const check = requiring('email', { accepted: { status: 202, body: '{"noted":true}' } });
    const only = node('Only', 'filter', { conditions: [{ path: 'payload.ask', op: 'exists', value: true }] });
    const hook = await withFlow(postern, inLine(check, only, ask), sync);
    expect((await hook.send({})).status).toBe(422);
    expect(await hook.send({ email: 'a@example.com' })).toMatchObject({ status: 202, body: { noted: true } });
    expect(model.requests).toEqual([]);
    expect(await hook.send({ email: 'a@example.com', ask: 1 })).toMatchObject({ status: 200, body: { text: 'hello' } });
  });
});
