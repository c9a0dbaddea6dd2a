import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Plugin } from 'esbuild';
import { Miniflare } from 'miniflare';
import { bundle } from '../../scripts/bundle.js';
import type { LifeReport, LifeRequest } from './inside/worker.ts';

export const STEPS_PER_LIFE = 1000;

/** workerd's own base class takes only a real context, and the simulation makes a new ledger at every crash. */
const plainBaseClass: Plugin = {
  name: 'plain-base-class',
  setup(build) {
    build.onResolve({ filter: /^cloudflare:workers$/ }, ({ path }) => ({ path, namespace: 'plain' }));
    build.onLoad({ filter: /./, namespace: 'plain' }, () => ({
      contents: 'export class DurableObject { constructor(ctx, env) { this.ctx = ctx; this.env = env; } }',
    }));
  },
};

function logMigrations() {
  const files = readdirSync('migrations/log').filter((name) => name.endsWith('.sql'));
  return files.map((name) => readFileSync(join('migrations/log', name), 'utf8')).join('\n');
}

export async function startSimulator(plugins: Plugin[] = []) {
  const folder = mkdtempSync(join(tmpdir(), 'postern-simulation-'));
  const file = join(folder, 'worker.js');
  await bundle('test/simulation/inside/worker.ts', file, { plugins: [plainBaseClass, ...plugins] });
  const script = readFileSync(file, 'utf8');
  rmSync(folder, { recursive: true });
  const runtime = new Miniflare({
    modules: [{ type: 'ESModule', path: 'worker.js', contents: script }],
    compatibilityDate: /^compatibility_date = "(.+)"/m.exec(readFileSync('wrangler.toml', 'utf8'))?.[1],
    cf: false,
    durableObjects: { LIVES: { className: 'Life', useSQLite: true } },
    bindings: { LOG_MIGRATIONS: logMigrations() },
  });

  /** One life after another, with seeds that count up, until the steps are taken or a promise is broken. */
  async function simulate(options: LifeRequest): Promise<LifeReport> {
    const counts: Record<string, number> = {};
    for (let { seed, steps } = options; steps > 0; seed += 1, steps -= STEPS_PER_LIFE) {
      const body = JSON.stringify({ ...options, seed, steps: Math.min(steps, STEPS_PER_LIFE) });
      const response = await runtime.dispatchFetch('http://localhost/', { method: 'POST', body });
      if (!response.ok) throw new Error(await response.text());
      const life = (await response.json()) as LifeReport;
      for (const [name, count] of Object.entries(life.counts)) counts[name] = (counts[name] ?? 0) + count;
      if (life.broken) return { counts, broken: life.broken };
    }
    return { counts };
  }
  return { simulate, stop: () => runtime.dispose() };
}
