// Limits that need no server. Where one is a real timer, the test holds the clock.
import { Command } from 'commander';
import { expect, onTestFinished, test, vi } from 'vitest';
import { listen } from '../../cli/commands/listen.ts';
import { deploymentName } from '../../cli/deploy/config.ts';
import { retrySchema, recoverySchema } from '../../core/api/delivery-policies.ts';
import { listenSocketQuery } from '../../core/api/listen.ts';
import { validate } from '../../core/api/validate.ts';
import { rowFilterSchema, viewSettingsSchema } from '../../core/api/view.ts';
import { webhookSchema } from '../../core/api/webhook.ts';
import { nextProbeAt } from '../../core/delivery/circuit.ts';
import { retryDelaySeconds } from '../../core/delivery/retry.ts';
import { row } from '../../core/flows/flow.fixture.ts';
import { flowSchema } from '../../core/flows/flow.ts';
import { fromData } from '../../core/formats/passage.ts';
import { label } from '../../core/ingress/routing.ts';
import * as limits from '../../core/limits.ts';
import { decimalOf } from '../../core/templates/decimals.ts';
import { render } from '../../core/templates/index.ts';
import { scopeOf } from '../../core/templates/scope.fixture.ts';
import { DAY_MS, KiB, MINUTE_MS, SECOND_MS } from '../../core/units.ts';
import { changedFields } from '../../worker/auth/audit-names.ts';
import { readStats } from '../../worker/log/stats.ts';
import { endIfOverdue } from '../../worker/rows/job.ts';
import { withSource } from '../../worker/rows/sources.ts';
import { seal } from '../../worker/settings/seal.ts';

// It imports what only workerd has.
vi.mock('../../worker/events/fire.ts', () => ({}));

const { deliveryLimits, listenLimits, providerLimits, rowLimits, textLimits } = limits;

const chars = (length: number) => 'a'.repeat(length);
const list = (length: number, make: (index: number) => unknown) => Array.from({ length }, (_, index) => make(index));

const listenOption = (flag: string) => (seconds: number) =>
  listen(new Command()).options.find(({ long }) => long === flag)!.parseArg!(String(seconds), undefined);
const verification = (fields: object) =>
  validate(webhookSchema, { name: 'orders', verification: { secret: `whsec_${chars(32)}`, ...fields } });
const rowFilter = (op: string, value: unknown) => validate(rowFilterSchema, [{ column: 'a', op, value }]);

function flowOfSize(bytes: number) {
  const shape = (length: number, index: number) => ({
    name: `N${index}`,
    type: 'transform',
    settings: { template: `"${chars(length)}"` },
  });
  const padded = (last: number) => validate(flowSchema, row(...[...Array(4).fill(60_000), last].map(shape)));
  return padded(bytes - JSON.stringify(padded(0)).length);
}

test.each([
  ['--timeout', listenLimits.handlerTimeoutSeconds, listenOption('--timeout')],
  ['--heartbeat', listenLimits.heartbeatSeconds, listenOption('--heartbeat')],
  ["a socket's heartbeat", listenLimits.heartbeatSeconds, (n) => validate(listenSocketQuery.shape.heartbeatSeconds, n)],
  ["a deployment's name", textLimits.deploymentName, (n) => deploymentName('postern-'.padEnd(n, 'a'))],
  ["a signature's header", textLimits.headerName, (n) => verification({ provider: 'hmac', header: chars(n) })],
  [
    "a signature's prefix",
    providerLimits.prefixCharacters,
    (n) => verification({ provider: 'hmac', prefix: chars(n) }),
  ],
  ["a secret's parameter", textLimits.headerName, (n) => verification({ provider: 'static-secret', query: chars(n) })],
  [
    'endpointId',
    providerLimits.endpointIdCharacters,
    (n) => verification({ provider: 'standard-webhooks', endpointId: chars(n) }),
  ],
  ['a flow', limits.graphLimits.bytes, flowOfSize],
  ["a row filter's value", rowLimits.valueCharacters, (n) => rowFilter('eq', chars(n))],
  ['a value in its list', rowLimits.valueCharacters, (n) => rowFilter('in', ['a', chars(n)])],
  [
    "a view's sort",
    rowLimits.sortColumns,
    (n) => validate(viewSettingsSchema, { name: 'All', columns: ['a'], sort: list(n, () => ({ column: 'a' })) }),
  ],
])('%s stops at %i', (_, limit, check) => {
  expect(() => check(limit)).not.toThrow();
  expect(() => check(limit + 1)).toThrow(/at most|up to|from 1 to|Too big/);
});

test("a message's value is cut from one past its limit", () => {
  const most = chars(limits.messageLimits.valueCharacters);
  expect([most, `${most}a`].map((text) => fromData(text)[0].text)).toEqual([most, `${most.slice(1)}…`]);
});

test('digits past their limit are not read as a number', () => {
  const most = '1'.repeat(textLimits.number);
  expect([most, `${most}1`].map((text) => decimalOf(text)?.toFixed())).toEqual([most, undefined]);
});

test('an audit entry names only so many fields', () => {
  const most = limits.accountLimits.auditedFields;
  const named = (count: number) => changedFields({}, Object.fromEntries(list(count, (index) => [`f${index}`, 1])));
  expect([most - 1, most, most + 1].map((count) => named(count).length)).toEqual([most - 1, most, most]);
});

// The count starts again with each tag, and is taken for 32 KiB of the body at a time.
test('an XML text stops at its number of marks', () => {
  const parse = (marks: number) => {
    const body = `${'<a>'.padEnd(32 * KiB, 'a')}${'-'.repeat(marks - '<>'.length)}</a>`;
    return render('{{payload | length}}', scopeOf(body, { headers: { 'content-type': 'application/xml' } }), 'text');
  };
  const most = limits.payloadLimits.xmlTextMarks;
  expect(() => parse(most)).not.toThrow();
  expect(() => parse(most + 1)).toThrow('entities, lines and marks');
});

test.each([
  ['exponential-capped', deliveryLimits.cappedDelaySeconds],
  ['exponential', deliveryLimits.delaySeconds],
])('a delay under %s grows up to %i s', (strategy, most) => {
  const second = (delaySeconds: number) =>
    retryDelaySeconds(retrySchema.parse({ strategy, delaySeconds, factor: 2 }), 2, 0);
  expect([-1, 0, 1].map((more) => second(most / 2 + more))).toEqual([most - 2, most, most]);
});

test.each(['queued', 'reading'])('a row send that is still %s fails at the very millisecond', async (status) => {
  const DB = { prepare: () => ({ bind: () => ({ raw: async () => [] }) }) };
  const endsAt = (ms: number) => endIfOverdue({ DB }, { id: 'send_1', status, createdAt: 0 }, ms);
  const most = rowLimits.startMinutes * MINUTE_MS;
  expect([await endsAt(most - 1), await endsAt(most)]).toEqual([false, true]);
});

test.each([
  ['the grid', rowLimits.browseSeconds, undefined],
  ['a send', rowLimits.readSeconds, rowLimits.readSeconds],
])('a database has until the very millisecond to answer %s: %i s', async (_, seconds, given) => {
  vi.useFakeTimers();
  // Node's own runs on a timer that cannot be faked.
  vi.spyOn(AbortSignal, 'timeout').mockImplementation((ms) => {
    const controller = new AbortController();
    setTimeout(() => controller.abort(), ms);
    return controller.signal;
  });
  onTestFinished(() => void vi.useRealTimers().restoreAllMocks());
  const outcomeAfter = async (ms: number) => {
    const batch = () => new Promise((resolve) => setTimeout(resolve, ms, []));
    const env = { POSTERN_D1_SOURCES: 'CRM:ws_1', CRM: { prepare: () => ({ bind() {} }), batch } };
    const source = { workspaceId: 'ws_1', place: { type: 'd1', binding: 'CRM' } };
    const outcome = withSource(env, source, async () => 'answered', given).catch(({ message }) => message);
    await vi.runAllTimersAsync();
    return outcome;
  };
  expect(await outcomeAfter(seconds * SECOND_MS - 1)).toBe('answered');
  expect(await outcomeAfter(seconds * SECOND_MS + 1)).toBe(`The database gave no answer in ${seconds} s.`);
});

test('a label is cut from one past its limit', () => {
  const most = chars(textLimits.label);
  expect([most, `${most}b`].map(label)).toEqual([most, most]);
  expect(label(`${most.slice(1)}b`)).toMatch(/b$/);
});

test('probes thin out up to their limit', () => {
  const most = deliveryLimits.stretchedProbeSeconds * SECOND_MS;
  const policy = { recovery: recoverySchema.parse({}) };
  const waitAfter = (downMs: number) => nextProbeAt(0, policy, downMs) - downMs;
  expect([-10, 0, 10].map((more) => waitAfter(10 * most + more))).toEqual([most - 1, most, most]);
});

test('a master key is refused from one under its least length', async () => {
  const sealWith = (length: number) => seal({ POSTERN_MASTER_KEY: chars(length) }, 'text');
  expect(await sealWith(textLimits.shortestMasterKey)).toMatch(/^v1\./);
  await expect(sealWith(textLimits.shortestMasterKey - 1)).rejects.toThrow('at least');
});

test('counts by the minute reach back to the very millisecond', async () => {
  const LOG = { prepare: () => ({ bind: () => ({ all: async () => ({ results: [] }) }) }) };
  const now = limits.searchLimits.minuteCountDays * DAY_MS;
  const since = (from: number) =>
    readStats({ LOG }, {}, { id: 'ws_1', deliveryDays: 90 }, { from, to: MINUTE_MS, intervalSeconds: 60 }, now);
  expect((await since(0)).points).toHaveLength(1);
  await expect(since(-1)).rejects.toThrow('must be whole hours');
});
