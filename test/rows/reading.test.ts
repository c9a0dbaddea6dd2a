// What the grid shows and what a send reads.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { rowLimits } from '../../core/limits.ts';
import { download } from '../support/scenario.ts';
import { numbers, quoted, useDatabases } from './databases.ts';
import { matching, scenarios, sorted } from './reference.ts';
import { cases } from '../support/properties.ts';

const { postern, both, d1, postgres } = useDatabases();

const CONTACTS = 'id INTEGER PRIMARY KEY, city TEXT, score INTEGER';
const contacts = [
  [3, '50% off', 30],
  [1, 'Utrecht', 10],
  [2, 'Delft', 20],
  [4, '500 off', null],
  [5, null, 50],
  [6, '', 60],
  [7, 'a_b', 70],
  [8, 'axb', 80],
  [9, 'utrecht', 90],
];
const ids = (rows) => rows.map(({ id }) => id);
const range = (count: number) => Array.from({ length: count }, (_, index) => index + 1);

async function refusal(path: string, body: object) {
  const { status, body: answer } = await postern.api('POST', path, body);
  return `${status} ${answer.error?.message}`;
}

async function pageText(path: string) {
  const headers = { authorization: `Bearer ${postern.adminKey}` };
  return (await fetch(`${postern.url}/api/v1${path}/rows`, { method: 'POST', headers })).text();
}

/** The one value of a table, as the exact text that is shown and that is sent. */
async function expectSpelled(db, cases: [type: string, sql: string, json: string][]) {
  const table = await db.table(cases.map(([type], index) => `v${index} ${type}`).join());
  await db.run(`INSERT INTO ${table} VALUES (${cases.map(([, sql]) => sql).join()})`);
  const it = await db.view(table);
  const row = `{${cases.map(([, , json], index) => `"v${index}":${json}`).join()}}`;
  expect((await it.send()).reason).toBeNull();
  expect(it.receiver.requests[0].text).toContain(`{"rows":[${row}],`);
  expect(await pageText(it.path)).toContain(`"values":${row},`);
}

describe.for(both)('$kind', (db) => {
  test('what is sent is what was shown, for every operator', async () => {
    const it = await db.view(await db.table(CONTACTS, contacts));
    const cases: [string, string, unknown, number[]][] = [
      ['city', 'eq', 'Utrecht', [1]],
      ['city', 'eq', 'a_b', [7]],
      ['city', 'eq', null, [5]],
      ['city', 'ne', 'Utrecht', [2, 3, 4, 5, 6, 7, 8, 9]],
      ['score', 'ne', ' 10 ', [2, 3, 4, 5, 6, 7, 8, 9]],
      ['score', 'gt', 70, [8, 9]],
      ['score', 'gte', '70', [7, 8, 9]],
      ['score', 'lt', 20.5, [1, 2]],
      ['score', 'lte', 30, [1, 2, 3]],
      ['city', 'like', '50% off', [3, 4]],
      ['city', 'like', 'a_b', [7, 8]],
      ['city', 'like', '50\\%%', [3]],
      ['city', 'in', ['Delft', 'a_b', '%'], [2, 7]],
      ['city', 'in', [], []],
      ['score', 'not_in', [10, 20, 30, 50, 60], [4, 7, 8, 9]],
      ['city', 'starts_with', '50%', [3]],
      ['city', 'starts_with', 'U', [1]],
      ['city', 'ends_with', '_b', [7]],
      ['city', 'is_empty', undefined, [5, 6]],
      ['score', 'is_not_empty', undefined, [1, 2, 3, 5, 6, 7, 8, 9]],
    ];
    for (const [column, op, value, expected] of cases) {
      const filter = [{ column, op, value }];
      const shown = await it.shown({ filter });
      expect(ids(shown), `${column} ${op}`).toEqual(expected);
      expect(await it.sent({ all: true, filter }), `${column} ${op}`).toEqual(shown);
    }
  });

  test('for random tables and filters, the rows sent equal the rows shown and a reference', async () => {
    const property = fc.asyncProperty(scenarios, async ({ columns, rows, saved, asked }) => {
      const definitions = ['id INTEGER PRIMARY KEY', ...columns.map(({ name, type }) => `${quoted(name)} ${type}`)];
      const values = rows.toReversed().map((row) => [row.id, ...columns.map(({ name }) => row[name])]);
      const it = await db.view(await db.table(definitions.join(), values), { filter: saved });
      for (const { filter, sort } of asked) {
        const expected = matching(rows, [...saved, ...filter]);
        expect(await it.shown({ filter, sort, limit: 8 })).toEqual(sorted(expected, sort));
        expect(await it.sent({ all: true, filter })).toEqual(expected);
      }
    });
    await fc.assert(property, { ...cases(10), endOnFailure: true });
  }, 900_000);

  test('an unknown operator or column, or a value that does not fit, is refused', async () => {
    const table = await db.table(CONTACTS, contacts);
    const it = await db.view(table, { columns: ['id', 'city'] });
    const toSend = { destinationId: it.destination.id, all: true };
    for (const [condition, message] of [
      [{ column: 'city', op: 'matches', value: 'x' }, 'filter[0].op: must be one of eq, ne'],
      [{ column: 'town', op: 'eq', value: 'x' }, 'filter[0].column: "town" is not a column of this view'],
      [{ column: 'score', op: 'gt', value: 1 }, 'filter[0].column: "score" is not a column of this view'],
      [{ column: 'city', op: 'eq' }, 'filter[0].value: is required'],
      [{ column: 'city', op: 'in', value: 'x' }, 'filter[0].value: must be a list'],
      [{ column: 'city', op: 'eq', value: 'a\0' }, 'filter[0].value: must not hold a NUL'],
    ] as const) {
      expect(await refusal(`${it.path}/rows`, { filter: [condition] })).toContain(`422 ${message}`);
      expect(await refusal(`${it.path}/sends`, { ...toSend, filter: [condition] })).toContain(`422 ${message}`);
    }
    const filter = [{ column: 'id', op: 'gt', value: '1,5' }];
    const reason = 'filter[0].value: must be a number such as 1234.5, not "1,5"';
    expect(await refusal(`${it.path}/rows`, { filter })).toBe(`422 ${reason}`);
    expect(await it.send({ all: true, filter })).toMatchObject({ status: 'refused', reason });
    expect(await refusal(`${it.path}/rows`, { sort: [{ column: 'score' }] })).toContain('422 sort[0].column');
    const view = { name: 'x', dataSourceId: db.sourceId, table };
    expect(await refusal('/views', { ...view, columns: ['town'] })).toContain('422 columns[0]: "town" is not a column');
    expect(await refusal('/views', { ...view, table: 'nowhere' })).toContain('422 table: "nowhere" is not a table');
    expect(it.receiver.requests).toEqual([]);
  });

  test('a view shows and sends only its columns and its rows, also by ticks', async () => {
    const saved = { columns: ['city'], filter: [{ column: 'score', op: 'lte', value: 30 }] };
    const it = await db.view(await db.table(CONTACTS, contacts), {
      ...saved,
      sort: [{ column: 'score', direction: 'desc' }],
    });
    expect((await it.page()).data).toEqual([
      { key: 3, values: { city: '50% off' }, cut: [] },
      { key: 2, values: { city: 'Delft' }, cut: [] },
      { key: 1, values: { city: 'Utrecht' }, cut: [] },
    ]);
    expect(await it.sent()).toEqual([{ city: 'Utrecht' }, { city: 'Delft' }, { city: '50% off' }]);
    expect(await it.sent({ all: true, except: [1, 3] })).toEqual([{ city: 'Delft' }]);
    expect(await it.send({ keys: [2, 9] })).toMatchObject({ rowCount: 1, missingKeys: [9] });
  });

  test('one ticked row of a composite key sends that one row', async () => {
    const rows = [
      [1, 'a'],
      [1, 'b'],
      [2, 'a'],
      [2, 'b'],
    ];
    const it = await db.view(await db.table('line INTEGER, shop TEXT, PRIMARY KEY (shop, line)', rows));
    const { data } = await it.page();
    expect(data.map(({ key }) => key)).toEqual([
      ['a', 1],
      ['a', 2],
      ['b', 1],
      ['b', 2],
    ]);
    expect(await it.sent({ keys: [data[1].key] })).toEqual([{ line: 2, shop: 'a' }]);
    expect(
      await it.sent({
        keys: [
          ['b', 2],
          ['a', 1],
          ['b', 2],
        ],
      }),
    ).toEqual([
      { line: 1, shop: 'a' },
      { line: 2, shop: 'b' },
    ]);
    expect(await it.send({ keys: ['a'] })).toMatchObject({
      status: 'refused',
      reason: 'keys[0]: must give the whole key: shop, line',
    });
  });

  test('a key of any type finds its row again, and no neighbour', async () => {
    const uuid = '00000000-0000-4000-8000-00000000000';
    for (const [type, first, second] of [
      ['BIGINT', '9007199254740992', '9007199254740993'],
      ['TEXT', "'1'", "'01'"],
      ['UUID', `'${uuid}1'`, `'${uuid}2'`],
      ['TIMESTAMP', "'2030-01-31 12:00:00.000001'", "'2030-01-31 12:00:00.000002'"],
      db.either(['BLOB', "x'00ff'", "x'00fe'"], ['BYTEA', "'\\x00ff'", "'\\x00fe'"]),
    ]) {
      const table = await db.table(`id ${type} PRIMARY KEY, place INTEGER`);
      await db.run(`INSERT INTO ${table} VALUES (${first}, 1), (${second}, 2)`);
      const it = await db.view(table, { columns: ['place'], sort: [{ column: 'place' }] });
      expect(await it.sent({ keys: [(await it.page()).data[1].key] }), `a key of ${type}`).toEqual([{ place: 2 }]);
    }
  });

  test('a table without a key cannot be sent by ticks, and says why', async () => {
    const it = await db.view(await db.table('city TEXT', [['Utrecht'], ['Delft'], ['Delft']]));
    const why = expect.stringContaining('has no primary key');
    expect(await it.page()).toMatchObject({ whyNoTicks: why, data: [{ key: null }, { key: null }, { key: null }] });
    expect(await it.send({ keys: [1] })).toMatchObject({ status: 'refused', reason: why });
    expect(it.receiver.requests).toEqual([]);
    expect(await it.sent()).toEqual([{ city: 'Delft' }, { city: 'Delft' }, { city: 'Utrecht' }]);
  });

  test('ten thousand rows go, by ticks or by filter, and one more is refused', async () => {
    const table = await db.table('id INTEGER, shop TEXT, PRIMARY KEY (id, shop)');
    await db.run(`${numbers(10_001)} INSERT INTO ${table} SELECT n, 'shop ' || n FROM numbers`);
    const it = await db.view(table);
    expect(await it.send()).toMatchObject({
      status: 'refused',
      reason: expect.stringContaining('More than 10000 rows'),
    });
    const keys = range(10_001).map((id) => [id, `shop ${id}`]);
    const tooMany = { destinationId: it.destination.id, keys };
    expect(await refusal(`${it.path}/sends`, tooMany)).toBe('422 keys: must be at most 10000 rows');
    expect(it.receiver.requests).toEqual([]);

    expect(ids(await it.sent({ keys: keys.slice(0, -1).toReversed() }))).toEqual(range(10_000));
    expect(await it.sent({ all: true, filter: [{ column: 'id', op: 'gt', value: 1 }] })).toHaveLength(10_000);
    expect(ids(await it.sent({ all: true, except: keys.slice(1) }))).toEqual([1]);

    const last = await it.page({ sort: [{ column: 'id', direction: 'desc' }], limit: 200, cursor: '9999' });
    expect(last).toMatchObject({ total: 10_001, totalIsExact: true, nextCursor: null });
    expect(last.data.map(({ values }) => values.id)).toEqual([2, 1]);
  });

  test('a document of the limit goes, and one byte more is refused', async () => {
    const table = await db.table('id INTEGER PRIMARY KEY, note TEXT');
    const filler = (count: number) =>
      db.either(`substr(hex(zeroblob(${count})), 1, ${count})`, `repeat('0', ${count})`);
    await db.run(`${numbers(100)} INSERT INTO ${table} SELECT n, ${filler(104_000)} FROM numbers`);
    const it = await db.view(table);
    const spare = rowLimits.documentBytes - (await it.send()).sizeBytes;
    const lengthen = (by: number) => db.run(`UPDATE ${table} SET note = note || ${filler(by)} WHERE id = 1`);

    await lengthen(spare);
    expect(await it.send()).toMatchObject({ status: 'delivered', sizeBytes: rowLimits.documentBytes });
    expect(it.receiver.requests[1].body).toHaveLength(rowLimits.documentBytes);
    for (const more of [1, 50_000]) {
      await lengthen(more);
      expect(await it.send()).toMatchObject({ status: 'refused', reason: expect.stringContaining('10485760 bytes') });
    }
    expect(it.receiver.requests).toHaveLength(2);
    expect((await it.page({ limit: 1 })).data).toEqual([
      { key: 1, values: { id: 1, note: '0'.repeat(1000) }, cut: ['note'] },
    ]);
  });

  test('an empty selection is nothing to send, with no request and no status', async () => {
    const it = await db.view(await db.table(CONTACTS, contacts));
    for (const selection of [
      { keys: [] },
      { keys: [77] },
      { all: true, filter: [{ column: 'id', op: 'gt', value: 9 }] },
    ]) {
      const nothing = { status: 'nothing_to_send', rowCount: 0, statusCode: null, attempts: [], eventId: null };
      expect(await it.send(selection)).toMatchObject(nothing);
    }
    expect(await refusal(`${it.path}/sends`, { destinationId: it.destination.id })).toBe(
      '422 give either keys, or all: true',
    );
    expect(it.receiver.requests).toEqual([]);
  });

  test('a send reads current values, and reports ticked rows that were deleted', async () => {
    const table = await db.table(CONTACTS, contacts);
    const it = await db.view(table);
    const keys = (await it.page({ limit: 3 })).data.map(({ key }) => key);
    await db.run(`DELETE FROM ${table} WHERE id = 2; UPDATE ${table} SET city = 'Leiden' WHERE id = 1`);
    const job = await it.send({ keys });
    expect(job).toMatchObject({ status: 'delivered', rowCount: 2, missingCount: 1, missingKeys: [2] });
    const [{ text, body }] = it.receiver.requests;
    expect(JSON.parse(text)).toEqual({
      rows: [
        { id: 1, city: 'Leiden', score: 10 },
        { id: 3, city: '50% off', score: 30 },
      ],
      metadata: {
        viewId: it.view.id,
        tableName: table,
        rowCount: 2,
        timestamp: expect.stringMatching(/^\d{4}-.*Z$/),
        jobId: job.id,
      },
    });
    expect((await download(postern, `/events/${job.eventId}/body`)).bytes).toEqual(body);
  });

  test("values are the database's", async () => {
    expect.hasAssertions();
    await expectSpelled(db, [
      ['BIGINT', '9223372036854775807', '9223372036854775807'],
      ['BIGINT', '-9007199254740993', '-9007199254740993'],
      ['DOUBLE PRECISION', '0.30000000000000004', '0.30000000000000004'],
      ['TIMESTAMPTZ', "'2030-01-31 23:30:00.123456-02:00'", '"2030-02-01T01:30:00.123456Z"'],
      ['TIMESTAMP', "'2030-01-31 12:00:00'", '"2030-01-31T12:00:00.000Z"'],
      ['DATE', "'2030-01-31'", '"2030-01-31"'],
      ['TEXT', 'NULL', 'null'],
      ['TEXT', `'{"a":"é😀\\"}'`, String.raw`"{\"a\":\"é😀\\\"}"`],
      ['BOOLEAN', 'FALSE', 'false'],
      ['JSON', `'{"id":7615917337495251231,"price":1.10}'`, '{"id":7615917337495251231,"price":1.10}'],
      db.either(['BLOB', "x'00fffe'", '"AP/+"'], ['BYTEA', "'\\x00fffe'", '"AP/+"']),
    ]);
  });

  test('filters compare large integers, times and bytes by their value', async () => {
    const table = await db.table(`id BIGINT PRIMARY KEY, seen TIMESTAMPTZ, mark ${db.either('BLOB', 'BYTEA')}`);
    const bytes = (hex: string) => db.either(`x'${hex}'`, `'\\x${hex}'`);
    await db.run(`INSERT INTO ${table} VALUES (9007199254740992, '2030-01-31 12:00:00+02:00', ${bytes('00')}),
      (9007199254740993, '2030-01-31T11:00:00Z', ${bytes('ff')})`);
    const it = await db.view(table);
    for (const condition of [
      '"column":"id","op":"eq","value":9007199254740993',
      '"column":"id","op":"gt","value":"9007199254740992"',
      '"column":"seen","op":"gt","value":"2030-01-31 10:30"',
      '"column":"seen","op":"eq","value":"2030-01-31T12:00:00+01:00"',
      '"column":"mark","op":"eq","value":"/w=="',
    ]) {
      const { data } = await postern.post(`${it.path}/rows`, `{"filter":[{${condition}}]}`);
      expect(
        data.map(({ key }) => key),
        `for ${condition}`,
      ).toEqual(['9007199254740993']);
    }
  });

  test('quotes and spaces in names, and SQL in values, stay data', async () => {
    const [name, column, value] = [`our "best" 'contacts'; --`, ` first "name" ?1 $1`, `'); DROP TABLE x; -- \\`];
    await db.table(
      `"the 'id'" TEXT PRIMARY KEY, ${quoted(column)} TEXT, "__proto__" TEXT`,
      [
        [value, value, 'a'],
        ['2', 'x', 'b'],
      ],
      name,
    );
    const it = await db.view(name, { sort: [{ column }] });
    const row = JSON.stringify([{ "the 'id'": value, [column]: value, ['__proto__']: 'a' }]);
    for (const op of ['eq', 'like', 'starts_with', 'ends_with', 'in']) {
      const filter = [{ column, op, value: op === 'in' ? [value] : value }];
      expect(JSON.stringify(await it.shown({ filter })), `under ${op}`).toBe(row);
    }
    expect(JSON.stringify(await it.sent({ keys: [value] }))).toBe(row);
    expect(await it.shown({ filter: [{ column, op: 'eq', value: "' OR '1'='1" }] })).toEqual([]);
    expect((await postern.get(`/data-sources/${db.sourceId}/tables`)).data).toContainEqual({
      schema: db.either(null, 'public'),
      name,
    });
  });

  test('a view at the limits of columns and conditions works', async () => {
    const names = range(rowLimits.columns).map((number) => `c${number}`);
    const table = await db.table(names.map((name) => `${name} INTEGER`).join(), [range(rowLimits.columns)]);
    const filter = range(rowLimits.conditions).map((number) => ({
      column: `c${number}`,
      op: 'in',
      value: range(1000),
    }));
    const it = await db.view(table, { filter });
    const shown = await it.shown({ filter });
    expect(Object.values(shown[0])).toEqual(range(rowLimits.columns));
    expect(await it.sent({ all: true, filter })).toEqual(shown);
    expect(await refusal(`${it.path}/rows`, { filter: [...filter, filter[0]] })).toContain('422 filter:');
    expect(await refusal(`${it.path}/rows`, { filter: [{ ...filter[0], value: range(1001) }] })).toContain(
      '422 filter[0].value',
    );
  });

  test('a table that has changed says so, and its view can be mended', async () => {
    const table = await db.table(CONTACTS, contacts);
    const it = await db.view(table);
    await db.run(`ALTER TABLE ${table} DROP COLUMN score; ALTER TABLE ${table} ADD COLUMN secret TEXT`);
    const changed = /table has changed.*"score" is not a column/;
    expect(await refusal(`${it.path}/rows`, {})).toMatch(changed);
    expect(await it.send()).toMatchObject({ status: 'failed', reason: expect.stringMatching(changed) });
    await postern.patch(it.path, { columns: ['city', 'id'] });
    expect(await it.sent({ keys: [1] })).toEqual([{ city: 'Utrecht', id: 1 }]);
    await db.run(`DROP TABLE ${table}`);
    expect(await refusal(`${it.path}/rows`, {})).toContain(`409 The table ${table} is gone`);
  });
});

test('D1: a value that is not of its declared type stays what it is', async () => {
  await expectSpelled(d1, [
    ['JSON', "'{broken'", '"{broken"'],
    ['DATETIME', "'yesterday'", '"yesterday"'],
    ['DATETIME', '1900000000', '1900000000'],
    ['INTEGER', "''", '""'],
    ['BOOLEAN', '2', '2'],
    ['REAL', '9e999', '"Infinity"'],
    ['', "x'ff'", '"/w=="'],
  ]);
  const it = await d1.view(
    await d1.table('id INTEGER PRIMARY KEY, score INTEGER, loose', [
      [1, '', 9],
      [2, 7, '10'],
    ]),
  );
  expect(ids(await it.shown({ filter: [{ column: 'score', op: 'gt', value: 5 }] }))).toEqual([2]);
  expect(ids(await it.shown({ filter: [{ column: 'loose', op: 'in', value: ['9', 10] }] }))).toEqual([1, 2]);

  const like = (length: number) => ({ filter: [{ column: 'loose', op: 'like', value: '%'.repeat(length) }] });
  expect(await it.shown(like(50))).toHaveLength(2);
  expect(await refusal(`${it.path}/rows`, like(51))).toContain('422 filter[0].value: is longer than the 50 bytes');
});

test('values, sorts and missing keys have their limits', async () => {
  const it = await d1.view(await d1.table(CONTACTS, contacts));
  const asking = (characters: number, sorts: number) => ({
    filter: [{ column: 'city', op: 'ne', value: 'x'.repeat(characters) }],
    sort: range(sorts).map(() => ({ column: 'city' })),
  });
  expect(await it.shown(asking(1000, 5))).toHaveLength(contacts.length);
  expect(await refusal(`${it.path}/rows`, asking(1001, 5))).toContain('422 filter[0].value: must be at most 1000');
  expect(await refusal(`${it.path}/rows`, asking(1000, 6))).toContain('422 sort:');
  expect(await it.send({ keys: range(110) })).toMatchObject({ missingCount: 101, missingKeys: range(109).slice(9) });
});

test('D1: rows are counted up to a million', async () => {
  await d1.run(`CREATE VIEW many AS ${numbers(rowLimits.countedRows + 1)} SELECT n FROM numbers`);
  const it = await d1.view('many');
  expect(await it.page()).toMatchObject({ total: rowLimits.countedRows, totalIsExact: false });
  const allButOne = await it.page({ filter: [{ column: 'n', op: 'gt', value: 1 }] });
  expect(allButOne).toMatchObject({ total: rowLimits.countedRows, totalIsExact: true });
});

test('PostgreSQL: its own types keep their values', async () => {
  expect.hasAssertions();
  await postgres.run(
    `CREATE TYPE mood AS ENUM ('low', 'high'); CREATE DOMAIN moment AS timestamp; CREATE DOMAIN stamp AS moment`,
  );
  await expectSpelled(postgres, [
    ['NUMERIC(40, 10)', '123456789012345678901234567890.0123456780', '123456789012345678901234567890.0123456780'],
    ['NUMERIC', "'NaN'", '"NaN"'],
    ['REAL', '0.1', '0.1'],
    ['MONEY', '1234.5', '1234.50'],
    ['JSONB', `'{"id": 7615917337495251231}'`, '{"id": 7615917337495251231}'],
    ['BIGINT[]', "'{9007199254740993,NULL}'", '[9007199254740993,null]'],
    ['TIMESTAMPTZ[]', `'{"2030-01-31 12:00+02"}'`, '["2030-01-31T10:00:00.000Z"]'],
    ['BYTEA[]', "ARRAY['\\xff'::bytea]", '["/w=="]'],
    ['TIMESTAMPTZ', "'infinity'", '"infinity"'],
    ['INTERVAL', "'90 minutes'", '"PT1H30M"'],
    ['stamp', "'2030-01-31 12:00'", '"2030-01-31T12:00:00.000Z"'],
    ['mood', "'high'", '"high"'],
    ['POINT', "'(1,2)'", '"(1,2)"'],
  ]);
});

test('PostgreSQL: enums, UUIDs, JSON and other schemas can be filtered', async () => {
  await postgres.run(`CREATE SCHEMA "the shop"; CREATE TYPE "the shop".size AS ENUM ('small', 'large');
    CREATE TABLE "the shop".items (id int, size "the shop".size, code uuid, facts json, weight real, PRIMARY KEY (id, size));
    INSERT INTO "the shop".items VALUES (1, 'small', NULL, 'null', 1), (2, 'large', gen_random_uuid(), '{"a":1}', 0.1)`);
  const it = await postgres.view('items', { schema: 'the shop' });
  for (const condition of [
    { column: 'size', op: 'gt', value: 'small' },
    { column: 'code', op: 'like', value: '%-%' },
    { column: 'facts', op: 'is_not_empty' },
    { column: 'facts', op: 'eq', value: '{"a":1}' },
    { column: 'weight', op: 'eq', value: 0.1 },
  ]) {
    expect(ids(await it.shown({ filter: [condition] })), `${condition.column} ${condition.op}`).toEqual([2]);
  }
  expect(ids(await it.sent({ keys: [[2, 'large']] }))).toEqual([2]);
  const filter = [{ column: 'code', op: 'eq', value: 'nonsense' }];
  expect(await refusal(`${it.path}/rows`, { filter })).toMatch(/^422 .*invalid input syntax for type uuid/);
});
