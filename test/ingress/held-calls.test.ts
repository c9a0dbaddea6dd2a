import { describe, expect, test } from 'vitest';
import { heldCallLimits, ingressLimits, storageLimits } from '../../core/limits.ts';
import { asAdmin, runCommand } from '../cli/command.ts';
import { startPostern, usePostern } from '../support/index.ts';
import { DAY, githubHeaders, HOUR, MINUTE, pass, relay, SECOND, times } from '../support/scenario.ts';

const SECRET = 'the right secret';

/** A GitHub webhook that starts with the wrong secret. */
async function mistyped(postern, settings = {}) {
  const relayed = await relay(postern, {
    webhook: { verification: { provider: 'github', secret: 'a typo' }, ...settings },
  });
  const { id } = relayed.webhook;
  const setSecret = (secret = SECRET) => postern.patch(`/webhooks/${id}`, { verification: { secret } });
  return {
    ...relayed,
    setSecret,
    call: async (payload, delivery?: string) => {
      const body = JSON.stringify(payload);
      return relayed.send(body, await githubHeaders(SECRET, body, delivery));
    },
    verifyAgain: async (release = true) => {
      const results = [];
      for (let cursor, first = true; first || cursor; first = false) {
        const page = await postern.post(`/webhooks/${id}/verify-again`, { release, cursor });
        results.push(...page.data.map(({ result }) => result));
        cursor = page.nextCursor;
      }
      await postern.idle();
      return results;
    },
    counts: async () => (await postern.get(`/stats?webhookId=${id}`)).total,
    delivered: () => relayed.receiver.requests.map(({ text }) => JSON.parse(text)),
  };
}

describe('the budget', () => {
  test('keeps all of a burst, whatever unsigned calls come with it', { timeout: 180_000 }, async () => {
    const postern = await startPostern();
    const { call, send, setSecret, verifyAgain, counts } = await mistyped(postern);
    for (let round = 0; round < 13; round++) await times(100, (n) => call({ round, n }, `${round}-${n}`));
    for (let round = 0; round < 7; round++) await times(100, () => send());
    // Its original is six pages earlier.
    await call({ round: 0, n: 0 }, '0-0');
    await setSecret();
    const results = await verifyAgain(false);
    const countOf = (result) => results.filter((each) => each === result).length;
    expect([countOf('passes'), countOf('deduplicated')]).toEqual([1300, 1]);
    await pass(postern, 2 * SECOND, SECOND);
    expect(await counts()).toMatchObject({ refused: 2001, notKept: 700 - countOf('invalid') });
  });

  async function alerted(postern) {
    const { webhook, receiver } = await relay(postern);
    await postern.patch(`/workspaces/${webhook.workspaceId}`, { alertWebhookId: webhook.id });
    return () =>
      receiver.requests.map(({ text }) => JSON.parse(text)).filter(({ type }) => type === 'webhook.calls_not_kept');
  }

  test(
    'holds through a restart, counts and reports what is past it, and is new each day',
    { timeout: 240_000 },
    async () => {
      const postern = await startPostern({ startAt: Math.ceil(Date.now() / DAY) * DAY + HOUR });
      const alerts = await alerted(postern);
      const { maxBodyBytes } = ingressLimits;
      const { call, send, counts, calls, setSecret } = await mistyped(postern, { maxBodyBytes });
      const large = Math.ceil(heldCallLimits.bytesPerDay / maxBodyBytes);
      const [body, headers] = [Buffer.alloc(maxBodyBytes), await githubHeaders(SECRET, 'other')];
      for (let sent = 0; sent < large; sent++) await send(body, headers);
      await pass(postern, 2 * SECOND, SECOND);
      await postern.restart();

      expect((await times(5, () => call({}))).map(({ status }) => status)).toEqual([401, 401, 401, 401, 401]);
      for (let sent = 0; sent < 5; sent++) await call({});
      await pass(postern, 2 * HOUR, 30 * MINUTE);
      expect(await counts()).toMatchObject({ refused: large + 10, notKept: 10 });
      expect(await calls('limit=200')).toHaveLength(large);
      expect(alerts().at(-1)).toMatchObject({ severity: 'critical', message: expect.stringContaining('today: 10.') });

      await setSecret();
      expect((await call({})).status).toBe(200);
      await setSecret('another typo');
      await pass(postern, DAY);
      await call({});
      expect(await calls('limit=200&outcome=signature_invalid')).toHaveLength(large + 1);
    },
  );

  test("leaves the last of a ledger's room to calls that pass", async () => {
    const postern = await startPostern();
    const alerts = await alerted(postern);
    const { call, calls, webhook } = await mistyped(postern);
    await postern.setLedgerSize(storageLimits.ledgerFillingBytes);
    await call({});
    await pass(postern, 2 * SECOND, SECOND);
    expect([await calls(), alerts()]).toMatchObject([[], [{ message: expect.stringContaining('nearly full') }]]);
    const { err } = await runCommand(['calls', 'verify-again', webhook.id], { env: asAdmin(postern) });
    expect(err).toContain('Not kept in the last 7 days: 1 call.');
  });
});

describe('a release', () => {
  const postern = usePostern();
  const byOrder = (windowSeconds) => ({ dedup: { key: '{{payload.order}}', windowSeconds } });

  // Each call is its second of arrival, with a star if it came while the secret was wrong.
  test.each([
    ['0* 30*', [0, 30]],
    ['0* 8* 16*', [0, 16]],
    ['0* 30', [0, 30]],
    ['0* 5', [5]],
    ['0 5* 30', [0, 30]],
    ['0* 5 30', [5, 30]],
    ['0* 5* 30', [0, 30]],
    ['0 30* 60', [0, 30, 60]],
  ])('of %s under a window of 10 s delivers %j, days later too', async (schedule, expected) => {
    const { call, setSecret, verifyAgain, delivered } = await mistyped(postern, byOrder(10));
    let last = 0;
    for (const entry of schedule.split(' ')) {
      const at = parseInt(entry);
      await setSecret(entry.endsWith('*') ? 'a typo' : SECRET);
      await postern.advance((at - last) * SECOND);
      await call({ order: 7, at });
      last = at;
    }
    await pass(postern, 2 * DAY, DAY);
    await setSecret();
    const preview = await verifyAgain(false);
    expect(await verifyAgain()).toEqual(preview.map((result) => result.replace('passes', 'released')));
    expect(
      delivered()
        .map(({ at }) => at)
        .toSorted((a, b) => a - b),
    ).toEqual(expected);
  });

  test("starts no new window, and leaves a later event's window alone", async () => {
    const { call, setSecret, verifyAgain } = await mistyped(postern, byOrder(60));
    await call({ order: 1 });
    await call({ order: 2 });
    await pass(postern, HOUR);
    await setSecret();
    const { eventId } = await call({ order: 2 });
    expect(await verifyAgain()).toEqual(['released', 'released']);
    expect((await call({ order: 1 })).body.status).toBe('accepted');
    expect((await call({ order: 2 })).body).toEqual({ status: 'deduplicated', eventId });
  });

  test('drops a call that its sender has since got through, however long ago', async () => {
    const { call, setSecret, verifyAgain, delivered } = await mistyped(postern);
    await call({ n: 1 }, 'first');
    await pass(postern, HOUR);
    await setSecret();
    await call({ n: 1 }, 'first');
    await pass(postern, 3 * DAY, DAY);
    expect([await verifyAgain(), delivered()]).toEqual([['deduplicated'], [{ n: 1 }]]);
  });

  test('shows in the call history and in the counts', async () => {
    const { call, send, setSecret, verifyAgain, calls, counts } = await mistyped(postern);
    await call({}, 'first');
    await pass(postern, HOUR);
    await call({}, 'first');
    await send();
    await setSecret();
    expect(await verifyAgain()).toEqual(['released', 'deduplicated', 'invalid']);
    const history = await calls();
    expect(history).toMatchObject([
      { outcome: 'signature_invalid', reason: expect.stringContaining('missing') },
      { outcome: 'deduplicated', reason: null, repeatOfEventId: history[2].eventId },
      { outcome: 'released', reason: null, reply: { status: 401 } },
    ]);
    for (const each of history) expect(await calls(`outcome=${each.outcome}`)).toEqual([each]);
    expect(await calls('outcome=released,signature_invalid')).toEqual([history[0], history[2]]);
    await pass(postern, 2 * SECOND, SECOND);
    expect(await counts()).toMatchObject({ refused: 3, released: 2, accepted: 1, deduplicated: 1 });
  });
});
