// The life of a send: its attempts, and the faults on its way.
import { createHmac } from 'node:crypto';
import { Webhook } from 'standardwebhooks';
import { afterEach, describe, expect, test } from 'vitest';
import { startReceiver } from '../support/index.ts';
import { DAY, HOUR, MINUTE, pass, relay, SECOND } from '../support/scenario.ts';
import { useDatabases } from './databases.ts';

const { postern, refusal, both, d1 } = useDatabases();
afterEach(() => postern.heal());

/** Moves the clock to each retry, until there is none. */
async function outcomeOf(it, job) {
  for (let now = await it.progress(job); ; now = await it.progress(job)) {
    if (!now.nextAttemptAt) return now;
    await postern.advance(Math.max(0, Date.parse(now.nextAttemptAt) - postern.now()) + 1);
  }
}

async function cronAfter(ms: number) {
  await pass(postern, ms);
  await postern.cron();
}

describe.for(both)('$kind', (db) => {
  test('a send answers at once with its job, and arrives signed under the id of that', async () => {
    const it = await db.contactsView({ answer: { status: 201, body: 'imported' } });
    await postern.fault('QUEUE', 'hold');
    const job = await it.start({ all: true });
    expect(job).toMatchObject({ status: 'queued', rowCount: null, statusCode: null, finishedAt: null });
    expect((await it.page()).total).toBe(2);
    await postern.heal();

    const done = { status: 'delivered', rowCount: 2, statusCode: 201, responseBody: 'imported' };
    expect(await it.progress(job)).toMatchObject({ ...done, createdBy: { kind: 'admin' } });
    const [{ headers, body }] = it.receiver.requests;
    const { signingSecret } = it.destination;
    expect(headers).toMatchObject({
      'content-type': 'application/json',
      'postern-delivery-id': job.id,
      'postern-signature': `sha256=${createHmac('sha256', signingSecret).update(body).digest('hex')}`,
    });
    const signedAt = new Date(headers['webhook-timestamp'] * 1000);
    expect(headers['webhook-signature']).toBe(new Webhook(signingSecret).sign(headers['webhook-id'], signedAt, body));
  });

  test('5xx, 429 and no answer get three attempts, each kept with its reply, and failed is final', async () => {
    const answers = [{ status: 503, body: 'first' }, 'reset', { status: 429, body: 'third' }];
    const it = await db.contactsView({ answer: (_, index) => answers[index] ?? 200 });
    const job = await outcomeOf(it, await it.start({ all: true }));
    expect(job).toMatchObject({ status: 'failed', rowCount: 2, statusCode: 429, responseBody: 'third' });
    expect(job.attempts).toMatchObject([
      { statusCode: 503, responseBody: 'first' },
      { statusCode: null, error: 'connection refused or lost' },
      { statusCode: 429, responseBody: 'third' },
    ]);
    const [first, second, third] = job.attempts.map(({ startedAt }) => Date.parse(startedAt));
    expect(second - first).toBeGreaterThanOrEqual(SECOND);
    expect(third - second).toBeGreaterThanOrEqual(4 * SECOND);

    // The target is seen to be back, which on a webhook would bring the dead letter along.
    expect((await it.send({ keys: [1] })).status).toBe('delivered');
    await cronAfter(HOUR);
    expect((await it.progress(job)).status).toBe('failed');
    expect(it.receiver.requests).toHaveLength(4);
  });

  test('another 4xx fails at once, and a resend gives the frozen document', async () => {
    const table = await db.twoContacts();
    const it = await db.view(table, { answer: { status: 422, body: 'no such list' } });
    const job = await it.send();
    expect(job).toMatchObject({ status: 'failed', statusCode: 422, responseBody: 'no such list', attempts: [{}] });

    await pass(postern, SECOND);
    const matching = async (filter) =>
      (await postern.post('/bulk-jobs/count', { action: 'redeliver', filter: { type: 'rows.sent', ...filter } })).count;
    expect([await matching({}), await matching({ destinationId: job.destinationId })]).toEqual([0, 1]);

    await db.run(`DELETE FROM ${table}`);
    it.receiver.answer(200);
    await postern.post(`/row-sends/${job.id}/resend`);
    const attempts = [{ statusCode: 422 }, { statusCode: 200, trigger: 'redeliver' }];
    expect(await it.progress(job)).toMatchObject({ status: 'delivered', reason: null, attempts });
    const [first, again] = it.receiver.requests;
    expect([again.text, again.headers['postern-delivery-id']]).toEqual([first.text, job.id]);
    expect(await refusal('POST', `/row-sends/${(await it.send()).id}/resend`)).toContain(
      '409 This send has no document',
    );
  });

  test('a send that failed while reading is read again by a resend, once and however much later', async () => {
    const table = await db.twoContacts();
    const it = await db.view(table);
    await db.run(`ALTER TABLE ${table} RENAME TO ${table}_away`);
    const job = await it.send({ keys: [2] });
    expect(job).toMatchObject({ status: 'failed', eventId: null, resendable: true });

    await db.run(`ALTER TABLE ${table}_away RENAME TO ${table}`);
    await postern.patch(it.path, { columns: ['id'] });
    await cronAfter(HOUR);
    await postern.fault('QUEUE', 'hold');
    const resend = `/row-sends/${job.id}/resend`;
    expect(await postern.post(resend)).toMatchObject({ status: 'queued', reason: null, resendable: false });
    expect(await refusal('POST', resend)).toContain('409');
    await postern.heal();
    expect(await it.progress(job)).toMatchObject({ status: 'delivered', rowCount: 1 });
    const arrived = it.receiver.requests.map(({ headers, text }) => [
      headers['postern-delivery-id'],
      JSON.parse(text).rows,
    ]);
    expect(arrived).toEqual([[job.id, [{ id: 2 }]]]);
  });

  test('a test send holds a made-up row, and says that it is one', async () => {
    const it = await db.contactsView();
    const job = await it.progress(await postern.post(`${it.path}/test`, { destinationId: it.destination.id }));
    expect(job).toMatchObject({ status: 'delivered', test: true });
    const [{ headers, text }] = it.receiver.requests;
    expect(headers).toMatchObject({ 'postern-test': 'true', 'postern-delivery-id': job.id });
    expect(JSON.parse(text).rows).toEqual([{ id: 1, city: 'example' }]);
  });

  test('a send reaches only the destination chosen, also when it is replayed', async () => {
    const it = await db.contactsView();
    const other = await startReceiver();
    const { id: otherId } = await postern.post(`${it.path}/destinations`, { url: other.url });
    const { id, eventId } = await it.send();
    await postern.post(`/events/${eventId}/replay`);
    expect(await refusal('POST', `/events/${eventId}/replay`, { destinationIds: [otherId] })).toContain('409 Rows are');
    await postern.post('/bulk-jobs', {
      action: 'replay',
      filter: { webhookId: it.view.webhookId },
      destinationIds: [otherId],
    });
    await postern.idle();
    expect([it.receiver.requests.length, other.requests.length]).toEqual([2, 0]);
    expect((await postern.get(`${it.path}/sends`)).data).toMatchObject([{ id }]);
    expect((await postern.get(`${it.path}/sends?destinationId=${otherId}`)).data).toEqual([]);
    expect((await postern.get(`/deliveries?destinationId=${it.destination.id}`)).data).toHaveLength(2);
  });
});

describe('a job', () => {
  test('neither waits for other work nor holds it up', async () => {
    // Both have a timeout that keeps a consumer of their queue busy.
    const hanging = await relay(postern, {
      answer: 'hang',
      destination: { timeoutSeconds: 120, retry: { maxRetries: 0 } },
    });
    await hanging.send();
    await hanging.receiver.waitFor(1);
    const it = await d1.contactsView({ answer: 'hang', destination: { retry: { maxRetries: 0 } } });
    const job = await it.start({ all: true });
    await it.receiver.waitFor(1);
    await hanging.receiver.close();

    const other = await relay(postern, { destination: { timeoutSeconds: 120 } });
    await other.send();
    await other.receiver.waitFor(1);
    expect((await postern.get(`/row-sends/${job.id}`)).status).toBe('sending');
    await postern.advance(30 * SECOND);
    expect(await it.progress(job)).toMatchObject({ status: 'failed', reason: 'no answer in 30 s' });
  });

  test.for([
    ['its message is lost', 'QUEUE', 'lose', {}],
    ['its message comes twice', 'QUEUE', 'repeat', {}],
    ['its document cannot be stored', 'BODIES', 'fail', { method: 'put' }],
    ['the ledger cannot be reached', 'LEDGER', 'fail', { method: 'accept' }],
    ["the ledger's answer is lost", 'LEDGER', 'fail-after-commit', { method: 'accept' }],
  ] as const)('arrives once if %s', async ([, target, mode, options]) => {
    const table = await d1.twoContacts();
    const it = await d1.view(table);
    const objects = await postern.objects();
    await postern.fault(target, mode, { times: 1, ...options });
    const job = await it.start({ all: true });
    await postern.idle();
    await d1.run(`DELETE FROM ${table} WHERE id = 2`);
    await cronAfter(2 * MINUTE);
    const { status, rowCount } = await it.progress(job);
    expect(status).toBe('delivered');
    expect(it.receiver.requests.map(({ text }) => JSON.parse(text).rows.length)).toEqual([rowCount]);
    expect(await postern.objects()).toEqual(objects);
  });

  test('that could not start for ten minutes fails, and does not go out later', async () => {
    const it = await d1.contactsView();
    await postern.fault('QUEUE', 'hold');
    const job = await it.start({ all: true });
    await cronAfter(9 * MINUTE);
    expect((await it.progress(job)).status).toBe('queued');
    const unnoticed = await it.start({ all: true });
    await cronAfter(2 * MINUTE);
    await pass(postern, 9 * MINUTE);
    await postern.heal();
    expect((await it.progress(unnoticed)).status).toBe('failed');
    expect(await it.progress(job)).toMatchObject({ status: 'failed', reason: expect.stringContaining('10 minutes') });
    expect(it.receiver.requests).toEqual([]);
  });

  test('fails if its destination is paused before it is read, and does not go out later', async () => {
    const it = await d1.contactsView();
    await postern.fault('QUEUE', 'hold');
    const job = await it.start({ all: true });
    await postern.patch(`/destinations/${it.destination.id}`, { paused: true });
    await postern.heal();
    expect(await it.progress(job)).toMatchObject({ status: 'failed', reason: 'the destination is paused' });
    await postern.patch(`/destinations/${it.destination.id}`, { paused: false });
    await cronAfter(HOUR);
    expect(it.receiver.requests).toEqual([]);
    await postern.post(`/row-sends/${job.id}/resend`);
    expect((await it.progress(job)).status).toBe('delivered');
  });

  test('can be cancelled before it is read, and between attempts', async () => {
    const it = await d1.contactsView({ answer: { status: 429, headers: { 'retry-after': '600' } } });
    await postern.fault('QUEUE', 'hold');
    const early = await it.start({ all: true });
    await postern.post(`/row-sends/${early.id}/cancel`);
    await postern.heal();
    const late = await it.send();
    expect(late).toMatchObject({ status: 'sending', statusCode: 429 });
    await postern.post(`/row-sends/${late.id}/cancel`);
    await cronAfter(HOUR);
    expect([await it.progress(early), await it.progress(late)]).toMatchObject([
      { status: 'cancelled' },
      { status: 'cancelled' },
    ]);
    expect(it.receiver.requests).toHaveLength(1);
  });

  test('keeps its outcome when its destination goes, and is listed for 30 days', async () => {
    const it = await d1.contactsView();
    const job = await it.start({ all: true });
    await cronAfter(2 * MINUTE);
    await postern.delete(`/destinations/${it.destination.id}`);
    await cronAfter(Date.parse(job.createdAt) + 30 * DAY - MINUTE - postern.now());
    expect(await it.progress(job)).toMatchObject({ status: 'delivered', rowCount: 2 });
    await cronAfter(MINUTE + 1);
    expect((await postern.get(`${it.path}/sends`)).data).toEqual([]);
  });
});
