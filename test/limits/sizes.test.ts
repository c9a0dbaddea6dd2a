// Where a value, a list or a time is cut off.
import { expect, test } from 'vitest';
import { rowFilterSchema, viewSettingsSchema } from '../../core/api/view.ts';
import { fromData } from '../../core/formats/passage.ts';
import { linkLimits, messageLimits, rowLimits, runnerLimits } from '../../core/limits.ts';
import { noteDuration } from '../../durable-objects/jobs/health.ts';
import { stateOf } from '../../durable-objects/jobs/target-state.ts';
import { inLine, node, withFlow } from '../flows/build.ts';
import { addCredential, startModel } from '../flows/nodes-support.ts';
import { numbers, useDatabases } from '../rows/databases.ts';
import { SECOND } from '../support/scenario.ts';

const { postern, d1, postgres } = useDatabases();

test("a message's value is cut from one past its limit", () => {
  const most = 'a'.repeat(messageLimits.valueCharacters);
  expect([most, `${most}a`].map((text) => fromData(text)[0].text)).toEqual([most, `${most.slice(1)}…`]);
});

test.each([
  ['eq', (text) => text],
  ['in', (text) => ['a', text]],
])("a row filter's value for %s stops at its limit", (op, valueOf) => {
  const takes = (length: number) =>
    rowFilterSchema.safeParse([{ column: 'a', op, value: valueOf('a'.repeat(length)) }]).success;
  expect([takes(rowLimits.valueCharacters), takes(rowLimits.valueCharacters + 1)]).toEqual([true, false]);
});

test("a view's sort stops at its number of columns", () => {
  const takes = (length: number) => {
    const sort = Array.from({ length }, (_, index) => ({ column: `c${index}` }));
    return viewSettingsSchema.safeParse({ name: 'All', columns: ['c0'], sort }).success;
  };
  expect([takes(rowLimits.sortColumns), takes(rowLimits.sortColumns + 1)]).toEqual([true, false]);
});

test('a destination is slow for as long as its last attempt reached the limit', () => {
  const store = { mirrors: new Map(), exists: false, put() {} };
  const slowAfter = (more: number) => {
    noteDuration(store, { id: 'one' }, runnerLimits.slowSeconds * SECOND + more);
    return stateOf(store, 'one').slow;
  };
  expect([-1, 0, -1].map(slowAfter)).toEqual([false, true, false]);
});

test.each([
  [0, /^\{"text":"a/],
  [1, /The result is larger than the limit/],
])("a tool's result %i bytes past its limit", async (more, told) => {
  const echo = node('Answer', 'transform', { template: '{"text":{{payload.text}}}' });
  const tool = await withFlow(postern, inLine(echo), { internalCalls: true });
  const text = 'a'.repeat(linkLimits.toolResultBytes - '{"text":"é"}'.length - 1 + more) + 'é';
  const model = await startModel('openai', { calls: [['echo', { text }]] }, { text: 'done' });
  const credential = await addCredential(postern, model.settings);
  const ask = node('Ask', 'ai', { credential, model: 'any', tools: [{ name: 'echo', webhookId: tool.id }] });
  await (await withFlow(postern, inLine(ask))).run();
  expect(model.asked(1).messages.at(-1).content).toMatch(told);
});

test('cells are cut shorter from the first row that a page has no room for', async () => {
  const { cellCharacters, pageCharacters } = rowLimits;
  const names = Array.from({ length: 19 }, (_, index) => `c${index}`);
  const table = await d1.table(`id INTEGER PRIMARY KEY, ${names.map((name) => `${name} TEXT`).join()}`);
  await d1.run(
    `${numbers(101)} INSERT INTO ${table} (id, c0) SELECT n, hex(zeroblob(${cellCharacters / 2})) FROM numbers`,
  );
  const { page } = await d1.view(table);
  const longestAt = async (limit: number) => (await page({ limit })).data[0].values.c0.length;
  const rows = pageCharacters / cellCharacters / 20;
  expect([await longestAt(rows), await longestAt(rows + 1)]).toEqual([cellCharacters, 990]);
});

test('the list of tables stops at its limit', async () => {
  const { tables } = rowLimits;
  const create = (count: number, prefix: string) =>
    postgres.run(
      Array.from({ length: count }, (_, index) => `CREATE VIEW ${prefix}${index} AS SELECT 1 AS id`).join(';'),
    );
  const listed = async () =>
    (await postern.get(`/data-sources/${postgres.sourceId}/tables`)).data.map(({ name }) => name);
  await create(tables, 'a');
  const full = await listed();
  await create(1, 'z');
  expect([full.length, await listed()]).toEqual([tables, full]);
});
