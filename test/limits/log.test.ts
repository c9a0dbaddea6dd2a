// Budgets too large to fill in a test. The log says how much there is, so its answers are stand-ins here.
import { expect, test, vi } from 'vitest';
import { searchLimits } from '../../core/limits.ts';
import { listEvents } from '../../worker/log/events.ts';
import { searchBodies } from '../../worker/log/search.ts';

vi.mock('../../worker/log/events.ts', () => ({ listEvents: vi.fn() }));
vi.mock('../../worker/ledgers.ts', () => ({ askLedger: async () => undefined }));

async function search(sizes: number[]) {
  const events = sizes.map((sizeBytes, index) => ({ id: `event ${index + 1}`, sizeBytes }));
  vi.mocked(listEvents).mockImplementation(async (_env, _workspace, _query, { limit }) => events.slice(0, limit));
  const { searchedEvents, nextCursor } = await searchBodies({}, {}, { text: 'absent', limit: 50 });
  return [searchedEvents, nextCursor];
}

test('a search stops at its number of events', async () => {
  const most = searchLimits.eventsPerRequest;
  expect(await search(Array(most).fill(1))).toEqual([most, null]);
  expect(await search(Array(most + 1).fill(1))).toEqual([most, `event ${most}`]);
});

test('a search starts on no body once it has read its bytes', async () => {
  const quarter = searchLimits.bytesPerRequest / 4;
  const sizes = (last: number) => [quarter, quarter, quarter, quarter - 10, last, 1];
  expect(await search(sizes(9))).toEqual([6, null]);
  expect(await search(sizes(10))).toEqual([5, 'event 5']);
});
