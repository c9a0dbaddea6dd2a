// What a Worker on one machine cannot show: Cloudflare's own bindings, here with stand-ins, and refusals before any connection.
import '../support/with-resolvers.ts';
import { expect, test } from 'vitest';
import { nodeOf } from '../../core/flows/flow.fixture.ts';
import { nodeLimits } from '../../core/limits.ts';
import { scopeOf } from '../../core/templates/scope.fixture.ts';
import { runEffectNode } from '../../worker/flows/nodes/index.ts';
import { checkHost } from '../../worker/outbound/hosts.ts';
import { startMailServer, startModel } from './nodes-support.ts';

const mail = { from: 'shop@example.com', to: 'ops@example.com', subject: 'Order', text: '{{payload.text}}' };
const ask = { model: '@cf/meta/llama-3.1-8b-instruct', prompt: '{{payload.text}}' };
const loopback = { POSTERN_PRIVATE_TARGETS: '127.0.0.0/8' };

const run = (type, settings, env, { text = 'Paid', credential, resumption } = {}) =>
  runEffectNode(nodeOf(type, settings), {
    env,
    scope: scopeOf({ text }),
    idempotencyKey: 'key',
    hops: 1,
    resumption,
    credential: async () => credential,
  });

test('without a model or a mail server, a node says so', async () => {
  expect((await run('ai', ask, {})).error).toContain('There is no model to ask');
  expect((await run('email', mail, {})).error).toContain('There is no way to send email');
  expect((await run('ai', { ...ask, credential: 'gone' }, {})).error).toBe('This workspace has no credential "gone"');
});

test('Workers AI is asked through its binding', async () => {
  const asked = [];
  const AI = { run: async (...call) => asked.push(call) && { response: 'Thanks' } };
  expect(await run('ai', ask, { AI })).toMatchObject({
    record: { text: 'Thanks' },
    reply: { body: '{"text":"Thanks"}' },
  });
  expect(asked[0].slice(0, 2)).toMatchObject([ask.model, { messages: [{ role: 'user', content: 'Paid' }] }]);
  expect((await run('ai', ask, { AI }, { text: 'a'.repeat(nodeLimits.promptBytes) })).kind).toBe('next');
  expect((await run('ai', ask, { AI }, { text: 'a'.repeat(nodeLimits.promptBytes + 1) })).error).toContain('1 MiB');
});

test('email goes through the send_email binding', async () => {
  const sent = [];
  const EMAIL = { send: async (message) => sent.push(message) && { messageId: 'm' } };
  expect((await run('email', mail, { EMAIL })).result.messageId).toBe('m');
  expect(sent).toEqual([{ from: 'shop@example.com', to: ['ops@example.com'], subject: 'Order', text: 'Paid' }]);
  expect((await run('email', mail, { EMAIL }, { text: 'a'.repeat(nodeLimits.emailBytes) })).kind).toBe('next');
  expect((await run('email', mail, { EMAIL }, { text: 'a'.repeat(nodeLimits.emailBytes + 1) })).error).toContain(
    '1 MiB',
  );
});

test.each([
  ['E_DAILY_LIMIT_EXCEEDED', null, 10_800],
  ['E_RATE_LIMIT_EXCEEDED', null, undefined],
  [undefined, null, undefined],
  ['E_SENDER_NOT_VERIFIED', undefined, undefined],
])("the binding's failure %s is retried only if it can pass", async (code, status, seconds) => {
  const EMAIL = { send: () => Promise.reject(Object.assign(new Error('No'), { code })) };
  const outcome = await run('email', mail, { EMAIL });
  expect([outcome.kind, outcome.status, outcome.retryAfterSeconds]).toEqual(['fail', status, seconds]);
});

test('SMTP and models keep to the address rules', async () => {
  const [server, model] = [await startMailServer(), await startModel('openai', { text: 'Thanks' })];
  const outcomes = [
    await run('email', { ...mail, credential: 'c' }, {}, { credential: server.settings }),
    await run('ai', { ...ask, credential: 'c' }, {}, { credential: model.settings }),
  ];
  for (const { error } of outcomes) expect(error).toContain('127.0.0.1 is a private address');
  expect([server.logins, model.requests]).toEqual([[], []]);
});

test("a model's reply and a tool's answer are limited", async () => {
  const texts = [-1000, 0].map((more) => ({ text: 'a'.repeat(nodeLimits.modelReplyBytes + more) }));
  const model = await startModel('openai', ...texts, { calls: [['t', {}]] });
  const settings = { ...ask, credential: 'c', tools: [{ webhookId: 'wh', name: 't' }] };
  const next = (resumption?) => run('ai', settings, loopback, { credential: model.settings, resumption });
  expect((await next()).kind).toBe('next');
  expect((await next()).error).toContain('over the limit of 1 MiB');

  const { memo } = await next();
  for (const more of [-2, -1]) await next({ memo, answer: { result: 'a'.repeat(nodeLimits.toolAnswerChars + more) } });
  expect([3, 4].map((index) => model.asked(index).messages.at(-1).content.at(-1))).toEqual(['"', '…']);
});

test.each([
  ['mail.example.com', ['93.184.215.14'], { ok: true, isPrivate: false }],
  ['inside.example.com', ['10.0.0.5'], { ok: false, unresolved: false }],
  ['Own.Example.com.', ['127.0.0.1'], { ok: true, host: 'own.example.com', isPrivate: true }],
  ['0x7f.1', [], { ok: true, host: '127.0.0.1' }],
  ['::1', [], { ok: false, unresolved: false }],
  ['gone.example.com', [], { ok: false, unresolved: true }],
  ['example.com:25', [], { ok: false, problem: 'this is not a host name' }],
])('the host %s is judged without connecting', async (host, addresses, verdict) => {
  const RESOLVER = { fetch: async () => Response.json(addresses) };
  expect(await checkHost({ ...loopback, RESOLVER }, host)).toMatchObject(verdict);
});
