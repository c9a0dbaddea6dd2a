import { describe, expect, test } from 'vitest';
import { MASK } from '../../core/secrets/mask.ts';
import { usePostern } from '../support/index.ts';
import { pass, SECOND } from '../support/scenario.ts';
import { flowOf, node } from './build.ts';
import { addCredential, json, startModel } from './nodes-support.ts';

const postern = usePostern();

describe.each(['openai', 'anthropic'] as const)('AI through %s', (type) => {
  async function asking(model, settings = {}) {
    const credential = await addCredential(postern, model.settings);
    const usual = { model: 'claude-sonnet-4-5', instructions: 'Be brief.', prompt: 'Sort {{payload.text}}' };
    return flowOf(postern, node('Ask', 'ai', { credential, ...usual, ...settings }));
  }
  const outputSchema = { type: 'object', properties: { urgent: { type: 'boolean' } }, required: ['urgent'] };

  async function lookUp() {
    const { id: webhookId } = await flowOf(
      postern,
      node('Find', 'transform', { template: '"order {{payload.id}} shipped"' }),
    );
    return { webhookId, name: 'look_up', inputSchema: { type: 'object', required: ['id'] } };
  }

  test('it asks with the instructions and the prompt, and passes the text on', async () => {
    const model = await startModel(type, { text: 'A refund.' });
    const run = await (await asking(model)).run({ text: 'this mail' });
    expect(run.steps[0].output).toEqual({ text: 'A refund.' });
    const { url, headers, text } = model.requests[0];
    expect([url, headers.authorization ?? headers['x-api-key']]).toEqual(
      type === 'openai' ? ['/v1/chat/completions', 'Bearer made-up-key'] : ['/v1/messages', 'made-up-key'],
    );
    expect(text).toMatch(/Be brief\..*Sort this mail/);
  });

  test('an answer must fit the schema', async () => {
    const model = await startModel(
      type,
      { text: '{"urgent":true}' },
      { text: '{"urgent":"very"}' },
      { text: 'Sure!' },
      {},
    );
    const flow = await asking(model, { outputSchema });
    expect((await flow.run({ text: 1 })).steps[0].output).toEqual({ urgent: true });
    expect(model.requests[0].text).toContain('"required":["urgent"]');
    expect((await flow.run({ text: 2 })).reason).toContain('urgent: must be boolean');
    expect((await flow.run({ text: 3 })).reason).toContain('is not JSON');
    expect((await flow.run({ text: 4 })).reason).toContain('empty answer');
  });

  test("a tool's flow answers the model, and bad calls go back to it", async () => {
    const calls = [
      ['look_up', { id: 1 }],
      ['look_up', {}],
      ['other', {}],
      ['look_up', { id: 2 }],
    ];
    const model = await startModel(type, { text: 'Looking.', calls }, { text: 'Both shipped.' });
    const run = await (await asking(model, { tools: [await lookUp()] })).run();
    expect(run.status).toBe('succeeded');
    expect(run.steps.findLast((step) => step.type === 'ai').output).toEqual({ text: 'Both shipped.' });
    expect(model.requests).toHaveLength(2);
    expect(model.requests[1].text).toMatch(/order 1 shipped.*id: is required.*no such tool.*order 2 shipped/);
  });

  test('tool calls are bounded', async () => {
    const tool = await lookUp();
    const model = await startModel(type, { calls: [['look_up', { id: 1 }]] });
    const run = await (await asking(model, { tools: [tool], maxToolCalls: 2 })).run();
    expect(run.reason).toContain('no answer within maxToolCalls (2)');
    expect((await postern.get(`/events?webhookId=${tool.webhookId}`)).data).toHaveLength(2);
    expect(model.requests).toHaveLength(4);
  });

  test('an overloaded provider is tried again, and its refusal is shown without the key', async () => {
    const model = await startModel(type);
    model.answer((_, index) => json({ error: { message: 'Bad key made-up-key' } }, index === 0 ? 503 : 401));
    const flow = await asking(model);
    await flow.run();
    await pass(postern, 3 * SECOND);
    expect(await flow.latest()).toMatchObject({ status: 'failed', reason: expect.stringContaining(`Bad key ${MASK}`) });
    expect(model.requests).toHaveLength(2);
  });
});
