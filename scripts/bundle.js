import { mkdir, rename, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const root = fileURLToPath(new URL('..', import.meta.url));

/** Replaces `outfile` in one step, since a server may be starting from it. */
export async function bundle(entry, outfile, options) {
  const { outputFiles } = await build({
    absWorkingDir: root,
    entryPoints: [entry],
    bundle: true,
    format: 'esm',
    target: 'es2023',
    write: false,
    ...options,
  });
  const draft = `${outfile}.${process.pid}`;
  await mkdir(dirname(outfile), { recursive: true });
  await writeFile(draft, outputFiles[0].contents, { mode: options.platform === 'node' ? 0o755 : 0o644 });
  await rename(draft, outfile);
}

export const bundleWorker = (entry, outfile, external = []) =>
  bundle(entry, outfile, {
    platform: 'browser',
    conditions: ['workerd', 'worker'],
    external: ['cloudflare:*', 'node:*', ...external],
  });
