import { expect, test } from 'vitest';
import { startReceiver, usePostern } from '../support/index.ts';
import { times } from '../support/scenario.ts';
import { inLine, NO_RETRIES, node, post, requiring, withFlow } from './build.ts';

const postern = usePostern();
const sync = { responseMode: 'sync' };

test("a call gets the validator's verdict, a repeat gets the same, and the history shows it", async () => {
  const check = requiring('email', { accepted: { status: 201, body: '{"hello":{{payload.email}}}' } });
  const hook = await withFlow(postern, inLine(check), sync);
  const answers = await times(5, () => hook.send({ email: 'a@example.com' }, { 'idempotency-key': 'one' }));
  expect(answers.map(({ status, text }) => `${status} ${text}`)).toEqual(
    Array(5).fill('201 {"hello":"a@example.com"}'),
  );
  expect(await hook.send({})).toMatchObject({ status: 422, body: { errors: [{ path: 'email' }] } });

  expect(await hook.events()).toHaveLength(2);
  const calls = (await postern.get(`/webhooks/${hook.id}/calls`)).data;
  expect(calls.map(({ reply }) => reply.status)).toEqual([422, 201, 201, 201, 201, 201]);
});

test('the verdict does not wait for the rest of the flow', async () => {
  const hanging = await startReceiver('hang');
  const hook = await withFlow(postern, inLine(requiring('a'), post('Send', hanging.url, NO_RETRIES)), sync);
  expect((await hook.send({ a: 1 })).body.status).toBe('accepted');
  await hanging.waitFor(1);
  await hanging.close();
});

test('a call is accepted only once every record has passed every validator', async () => {
  const split = node('Each', 'split');
  const second = { ...requiring('b'), id: 'Second', name: 'Second' };
  const hook = await withFlow(postern, inLine(split, requiring('a'), second), sync);
  const good = { a: 1, b: 1 };
  expect(await hook.send([good, { b: 1 }])).toMatchObject({ status: 422, body: { errors: [{ path: 'a' }] } });
  expect(await hook.send([{ a: 1 }])).toMatchObject({ status: 422, body: { errors: [{ path: 'b' }] } });
  expect((await hook.send([good, good])).body.status).toBe('accepted');

  const shape = node('Shape', 'transform', { template: '{"a": {{payload.a | required}}}' });
  await hook.save(inLine(split, shape, requiring('a')));
  expect((await hook.send([good, {}])).body.error.code).toBe('flow_failed');
});

test('with response mode none, the answer comes at once', async () => {
  const hook = await withFlow(postern, inLine(requiring('email')));
  expect((await hook.send({})).body.status).toBe('accepted');
});

test('a flow that fails first gives 500 without its reason, and one that stops gives the usual answer', async () => {
  const broken = await startReceiver(400);
  const filter = node('Only', 'filter', { conditions: [{ path: 'payload.go', op: 'exists', value: true }] });
  const hook = await withFlow(postern, inLine(filter, post('Look', broken.url), requiring('email')), sync);
  expect(await hook.send({ go: 1 })).toMatchObject({
    status: 500,
    body: {
      error: {
        code: 'flow_failed',
        message: expect.stringMatching(
          /its flow failed. A step before the answer went wrong; the run has the reason.$/,
        ),
      },
    },
  });
  expect((await hook.send({})).body.status).toBe('accepted');
});

test('sync needs a node that can answer, and keeps the last one', async () => {
  const hook = await withFlow(postern, inLine(node('Only', 'filter')));
  const refusal = {
    status: 422,
    body: { error: { message: expect.stringContaining('a Schema Validator or an AI node') } },
  };
  expect(await postern.api('PATCH', `/webhooks/${hook.id}`, sync)).toMatchObject(refusal);
  expect(await postern.api('POST', '/webhooks', { name: 'new', ...sync })).toMatchObject(refusal);
  await hook.save(inLine(requiring('a')));
  await hook.change(sync);
  expect(await postern.api('POST', `/webhooks/${hook.id}/flow`, inLine())).toMatchObject(refusal);
});

test("a test event shows the flow's answer", async () => {
  const hook = await withFlow(postern, inLine(requiring('email')), sync);
  expect((await postern.post(`/webhooks/${hook.id}/test`, { payload: {} })).response.status).toBe(422);
});
