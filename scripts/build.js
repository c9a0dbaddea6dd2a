import { existsSync } from 'node:fs';

// wrangler.toml runs this before a deploy, also in the published package, which is built and has no sources.
if (existsSync(new URL('../worker', import.meta.url))) {
  const { buildServer } = await import('./build-server.js');
  const { buildDashboard } = await import('./build-dashboard.js');
  await Promise.all([buildServer(), buildDashboard()]);
}
