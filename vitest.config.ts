import { defineConfig } from 'vitest/config';
import { totals } from './test/support/totals.ts';

export default defineConfig({
  test: {
    testTimeout: 60_000 * Math.max(1, Number(process.env['PROPERTY_SCALE'] ?? 1)),
    hookTimeout: 60_000,
    maxWorkers: 2,
    setupFiles: 'test/support/properties.ts',
    reporters: ['default', totals],
    projects: [
      { extends: true, test: { name: 'unit', include: ['{core,cli}/**/*.test.ts'] } },
      {
        extends: true,
        test: { name: 'runtime', include: ['test/**/*.test.ts'], globalSetup: 'test/support/global-setup.ts' },
      },
    ],
  },
});
