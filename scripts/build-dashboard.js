import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const path = (name) => fileURLToPath(new URL(`../${name}`, import.meta.url));

const SOURCE_FOLDERS = ['core', 'dashboard/public', 'dashboard/src'];
const SOURCE_FILES = ['dashboard/index.html', 'dashboard/vite.config.ts', 'package-lock.json'];

function hashSources() {
  const files = SOURCE_FOLDERS.flatMap((folder) => readdirSync(path(folder), { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
  const hash = createHash('sha256');
  for (const file of [...files.sort(), ...SOURCE_FILES.map(path)]) hash.update(file).update(readFileSync(file));
  return hash.digest('hex');
}

/** Does nothing when the last build was made from the same sources. */
export async function buildDashboard() {
  const [outDir, stamp] = [path('dist/dashboard'), path('dist/dashboard.sha256')];
  const hash = hashSources();
  if (existsSync(outDir) && existsSync(stamp) && readFileSync(stamp, 'utf8') === hash) return;

  // Vite would otherwise follow the caller's NODE_ENV, and ship React's development build.
  process.env.NODE_ENV = 'production';
  const { build } = await import('vite');
  const draft = `${outDir}.${process.pid}`;
  await build({ root: path('dashboard'), logLevel: 'warn', build: { outDir: draft, emptyOutDir: true } });
  rmSync(outDir, { recursive: true, force: true });
  renameSync(draft, outDir);
  writeFileSync(stamp, hash);
}
