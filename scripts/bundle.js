import { mkdir, rename, writeFile } from 'node:fs/promises';
import { isBuiltin } from 'node:module';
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

/** A Worker has Node's modules but no `require`, which CommonJS packages such as pg ask for them with. */
const nodeBuiltins = {
  name: 'node-builtins',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^(node:)?[a-z_/]+$/ }, ({ path, kind }) => {
      if (!isBuiltin(path)) return undefined;
      const name = path.replace(/^(node:)?/, 'node:');
      return kind === 'require-call' ? { path: name, namespace: 'builtin' } : { path: name, external: true };
    });
    onLoad({ filter: /./, namespace: 'builtin' }, ({ path }) => ({
      contents: `module.exports = process.getBuiltinModule('${path}');`,
    }));
  },
};

export const bundleWorker = (entry, outfile, external = []) =>
  bundle(entry, outfile, {
    platform: 'browser',
    conditions: ['workerd', 'worker'],
    external: ['cloudflare:*', ...external],
    plugins: [nodeBuiltins],
  });
