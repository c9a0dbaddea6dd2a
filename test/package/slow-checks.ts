import { defineConfig } from 'vitest/config';

const TIMEOUT_MS = 15 * 60_000;

/** For checks that drive npm or wrangler, and take too long for `npm test`. */
export const slowChecks = (include: string, globalSetup?: string) =>
  defineConfig({
    test: { include: [include], globalSetup, testTimeout: TIMEOUT_MS, hookTimeout: TIMEOUT_MS, maxWorkers: 2 },
  });
