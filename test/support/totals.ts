import type { Reporter } from 'vitest/node';

/** Ends a run with one plain line. A file that did not load, or an error outside any test, counts as a failure. */
export const totals: Reporter = {
  onTestRunEnd(modules, unhandledErrors) {
    let passed = 0;
    let failed = unhandledErrors.length;
    for (const module of modules) {
      passed += [...module.children.allTests('passed')].length;
      failed += [...module.children.allTests('failed')].length || Number(module.state() === 'failed');
    }
    console.log(`${passed} passed, ${failed} failed`);
  },
};
