import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { TestProject } from 'vitest/node';
import { migrate } from '../../cli/runtime/migrate.ts';
import { buildServer } from '../../scripts/build-server.js';
import { bundleWorker } from '../../scripts/bundle.js';

declare module 'vitest' {
  interface ProvidedContext {
    /** Holds every folder of this run, and is removed after it. */
    scratch: string;
    bundle: string;
    migratedData: string;
  }
}

export default async function setup(project: TestProject) {
  const scratch = mkdtempSync(join(tmpdir(), 'postern-test-'));
  const bundle = join(scratch, 'worker.js');
  const migratedData = join(scratch, 'migrated');
  const bundleHarness = () => bundleWorker('test/support/worker/index.ts', bundle);

  await Promise.all([buildServer(), bundleHarness(), migrate(migratedData)]);
  project.onTestsRerun(bundleHarness);
  project.provide('scratch', scratch);
  project.provide('bundle', bundle);
  project.provide('migratedData', migratedData);
  return () => rmSync(scratch, { recursive: true, force: true });
}
