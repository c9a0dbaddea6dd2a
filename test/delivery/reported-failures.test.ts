// Chat services that answer 200 to a message that they did not post.
import { expect, test } from 'vitest';
import { flowOf, node } from '../flows/build.ts';
import { addCredential } from '../flows/nodes-support.ts';
import { startReceiver, usePostern } from '../support/index.ts';
import { pass, relay, SECOND } from '../support/scenario.ts';

const postern = usePostern();

const FAILED = 'Webhook message delivery failed with error:';
const teams = (status) => `${FAILED} Microsoft Teams endpoint returned HTTP error ${status} with ContextId tcid=0`;
const ok = (body) => ({ status: 200, body });

test.each([
  ['teams', teams(429), 'Teams reported that delivery failed with 429'],
  ['raw', teams(429), 'Teams reported that delivery failed with 429'],
  ['teams', `${FAILED} Error contacting Microsoft Teams endpoint`, 'Teams reported that delivery failed'],
  ['slack', '{"ok": false, "error": "ratelimited"}', 'the target reported the error ratelimited'],
  ['slack', '{"ok": false, "error": "No: hooks/T1"}', 'the target reported the error unknown_error'],
])('a %s destination retries after the 200 "%s"', async (format, body, error) => {
  const { deliver, delivery, state } = await relay(postern, {
    answer: (_, index) => ok(index === 0 ? body : '1'),
    destination: { format },
  });
  const { id, status } = await deliver();
  expect([status, (await state()).lastError]).toEqual(['pending', error]);
  await pass(postern, 10 * SECOND);
  expect(await delivery(id)).toMatchObject({
    status: 'delivered',
    attempts: [{ statusCode: 200, error, responseBody: body }, { error: null }],
  });
});

test.each([
  ['teams', teams(413), 0],
  ['teams', teams(403), 1],
  ['slack', '{"ok": false, "error": "invalid_blocks"}', 0],
  ['slack', '{"ok": false, "error": "channel_not_found"}', 1],
])('a %s destination gives up after the 200 "%s"', async (format, body, failuresInARow) => {
  const { deliver, state } = await relay(postern, { answer: ok(body), destination: { format } });
  expect((await deliver()).deliveries).toMatchObject([{ status: 'failed', cause: 'not_retried' }]);
  expect(await state()).toMatchObject({ failuresInARow, deadLetters: 1 });
});

test.each([
  ['slack', '{"ok": true, "warning": "superfluous_charset"}'],
  ['discord', JSON.stringify({ id: '1', content: teams(429) })],
  ['raw', '{"ok": false, "error": "ratelimited"}'],
])('a %s destination takes the 200 "%s" as delivered', async (format, body) => {
  const { deliver } = await relay(postern, { answer: ok(body), destination: { format } });
  expect((await deliver()).status).toBe('delivered');
});

test('a reported failure goes on to the fallback', async () => {
  const spare = await startReceiver(ok('1'));
  const destination = { format: 'teams', fallbackUrls: [spare.url] };
  const { deliver } = await relay(postern, { answer: ok(teams(429)), destination });
  expect([(await deliver()).status, spare.requests.length]).toEqual(['delivered', 1]);
});

test('a Chat message node fails on one too', async () => {
  const receiver = await startReceiver(ok(teams(413)));
  const credential = await addCredential(postern, { type: 'chat', url: `${receiver.url}/hooks/made-up-token` });
  const run = await (await flowOf(postern, node('Tell', 'chat', { format: 'teams', credential }))).run();
  expect(run).toMatchObject({ status: 'failed', reason: expect.stringContaining('delivery failed with 413') });
});
