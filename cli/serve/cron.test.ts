import { expect, onTestFinished, test, vi } from 'vitest';
import { supplyCron } from './cron.ts';

test('ticks at the start and on each minute, goes on after a failed tick, and stops', async () => {
  vi.useFakeTimers({ now: Date.parse('2030-01-01T00:00:30Z') });
  const logged = vi.spyOn(console, 'error').mockImplementation(() => {});
  onTestFinished(() => void vi.useRealTimers().restoreAllMocks());
  const cron = vi.fn().mockRejectedValueOnce(new Error('broken')).mockResolvedValue(undefined);

  const stop = supplyCron({ cron }, new Date(5));
  await vi.advanceTimersByTimeAsync(120_000);
  stop();
  await vi.advanceTimersByTimeAsync(120_000);

  expect(cron.mock.calls).toEqual([
    ['@reboot', new Date(5)],
    ['* * * * *', new Date('2030-01-01T00:01:00Z')],
    ['* * * * *', new Date('2030-01-01T00:02:00Z')],
  ]);
  expect(logged.mock.calls).toEqual([['broken']]);
});
