// Reasons quote payloads and replies. The log and alerts outlive an event, so they must get no such text.
import { expect, test } from 'vitest';
import { adding, inLine, node, post, requiring, transform, withFlow } from '../flows/build.ts';
import { startPostern, startReceiver } from '../support/index.ts';
import { pass, SECOND } from '../support/scenario.ts';

const BROKEN = '{{payload.name | date}}';

/** One event whose every delivery and step goes wrong in a way that quotes it. */
async function quotedEverywhere() {
  const postern = await startPostern();
  const [alerts, echo] = [await startReceiver(), await startReceiver({ status: 400, body: 'no such MARKER' })];
  const alertWebhook = await postern.post('/webhooks', { name: 'alerts', destinations: [{ url: alerts.url }] });
  await postern.patch('/workspaces/ws_default', { alertWebhookId: alertWebhook.id });

  const check = node('Check', 'validator', {
    schema: { additionalProperties: false },
    rejected: { body: BROKEN },
    holdDestinations: true,
  });
  const failing = [
    transform('Shape', BROKEN),
    node('Each', 'split', { path: 'payload.name' }),
    post('Path', `${echo.url}/${BROKEN}`),
    node('Mail', 'email', { from: 'a@example.com', to: '{{payload.name}}', subject: 'Hello', text: 'Hello' }),
    post('Handled', echo.url),
  ].reduce((flow, each) => adding(flow, 'webhook', each), inLine(post('Book', echo.url)));
  const destinations = [
    { url: echo.url, transform: BROKEN },
    { url: echo.url, filter: { conditions: [{ path: 'payload.name', op: 'eq', value: 'Ada' }] } },
  ];
  const hooks = [
    await withFlow(postern, adding(failing, 'Handled.error', requiring('name')), {
      destinations,
      params: { day: BROKEN },
    }),
    await withFlow(postern, inLine(check), { destinations: [{ url: echo.url }] }),
  ];
  const runs = [await hooks[0].run({ name: 'MARKER' }), await hooks[1].run({ name: 'MARKER', MARKER: 1 })];
  await pass(postern, 10 * SECOND, 5 * SECOND);
  const logged = async () => JSON.stringify(await postern.d1('LOG', 'SELECT * FROM event_index'));
  return { postern, alerts, hook: hooks[0], runs, logged };
}

test('a run and a delivery give the whole reason, while the log and alerts quote nothing', async () => {
  const { postern, alerts, hook, runs, logged } = await quotedEverywhere();
  const { deliveries } = await postern.get(`/events/${runs[0].eventId}`);
  const whole = [
    ...runs.flatMap(({ reason, logs }) => [reason, ...logs.map(({ message }) => message)]),
    ...deliveries.map(({ reason }) => reason),
  ];
  expect(whole.filter((text) => !text.includes('MARKER'))).toEqual([]);

  const listed = async (path) => (await postern.get(`${path}?webhookId=${hook.id}`)).data;
  expect((await listed('/logs')).map(({ message }) => message).toReversed()).toEqual([
    'Parameter day: it could not be worked out',
    'Book: the answer was 400',
    'Shape: it could not process the record',
    'Each: payload.name is not a list',
    'Path: url: its template failed',
    'Mail: to: it is not one email address',
    'Handled: the answer was 400; its error branch took over',
  ]);
  expect(await listed('/deliveries')).toMatchObject([
    { reason: 'payload.name eq "Ada": …' },
    { reason: 'transform: its template failed' },
  ]);
  expect(alerts.requests.map(({ text }) => String(JSON.parse(text).message)).sort()).toEqual([
    'Latest reason: Book: the answer was 400',
    'Latest reason: transform: its template failed',
  ]);
  expect(await logged()).not.toContain('MARKER');

  await postern.post(`/deliveries/${deliveries[0].id}/cancel`);
  await pass(postern, SECOND);
  expect(await logged()).not.toContain('MARKER');
});
