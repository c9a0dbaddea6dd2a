import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { inject, onTestFinished, TestRunner } from 'vitest';

export const tempFolder = () => mkdtempSync(join(inject('scratch'), 'data-'));

/** What a test starts ends with that test. What `beforeAll` starts is for its `afterAll` to end. */
export function endWithTest(end: () => Promise<unknown>) {
  if (TestRunner.getCurrentTest()) onTestFinished(() => end().then(() => {}));
}
