// Which rows a selection sends: ticks, keys, and too few or too many.
import { describe, expect, test } from 'vitest';
import { rowLimits } from '../../core/limits.ts';
import { download } from '../support/scenario.ts';
import { ids, numbers, range, useDatabases } from './databases.ts';

const { postern, refusal, both } = useDatabases();

describe.for(both)('$kind', (db) => {
  test('a view shows and sends only its columns and its rows, also by ticks', async () => {
    const saved = { columns: ['city'], filter: [{ column: 'score', op: 'lte', value: 30 }] };
    const it = await db.view(await db.contacts(), {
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
    expect(await it.page({ keys: [2, 9] })).toMatchObject({ total: 1, data: [{ key: 2 }] });
    expect(await it.page({ except: [1, 9] })).toMatchObject({ total: 2, data: [{ key: 3 }, { key: 2 }] });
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
    expect(await refusal('POST', `${it.path}/sends`, tooMany)).toBe('422 keys: must be at most 10000 rows');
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
    const it = await db.view(await db.contacts());
    for (const selection of [
      { keys: [] },
      { keys: [77] },
      { all: true, filter: [{ column: 'id', op: 'gt', value: 9 }] },
    ]) {
      const nothing = { status: 'nothing_to_send', rowCount: 0, statusCode: null, attempts: [], eventId: null };
      expect(await it.send(selection)).toMatchObject(nothing);
    }
    expect(await refusal('POST', `${it.path}/sends`, { destinationId: it.destination.id })).toBe(
      '422 give either keys, or all: true',
    );
    expect(it.receiver.requests).toEqual([]);
  });

  test('a send reads current values, and reports ticked rows that were deleted', async () => {
    const table = await db.contacts();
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

  test('a hundred missing keys are listed, and the rest are counted', async () => {
    const it = await db.view(await db.contacts());
    const missingKeys = range(109).slice(9);
    expect(await it.send({ keys: range(109) })).toMatchObject({ missingCount: 100, missingKeys });
    expect(await it.send({ keys: range(110) })).toMatchObject({ missingCount: 101, missingKeys });
  });
});
