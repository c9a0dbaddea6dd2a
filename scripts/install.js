// Runs before any package is there, so it uses none.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';

const read = (path) => JSON.parse(readFileSync(path, 'utf8'));

function isMissing([folder, locked]) {
  const manifest = `${folder}/package.json`;
  return existsSync(manifest) ? read(manifest).version !== locked.version : !locked.optional;
}

const packages = Object.entries(read('package-lock.json').packages).filter(([folder]) => folder !== '');

if (packages.some(isMissing)) {
  console.log('Installing packages…');
  // The build needs the development packages, even under NODE_ENV=production.
  const { status } = spawnSync('npm install --include=dev --no-save --no-audit --no-fund', {
    shell: true,
    stdio: 'inherit',
  });
  process.exitCode = status ?? 1;
}
