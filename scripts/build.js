import { existsSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const path = (name) => fileURLToPath(new URL(`../${name}`, import.meta.url));

// wrangler.toml runs this before a deploy, also in the published package, which is built and has no sources.
if (existsSync(path('worker'))) {
  const { bundle, bundleWorker } = await import('./bundle.js');
  const { dependencies } = JSON.parse(readFileSync(path('package.json'), 'utf8'));
  await Promise.all([
    bundleWorker('worker/index.ts', path('dist/worker/index.js')),
    bundleWorker('cli/runtime/entry/index.ts', path('dist/local-entry.js'), ['./worker.js']),
    bundle('cli/index.ts', path('dist/cli.js'), { platform: 'node', external: Object.keys(dependencies) }),
  ]);
}
