import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { extname, join, sep } from 'node:path';

const CONTENT_TYPES: Record<string, string> = {
  '.css': 'text/css; charset=utf-8',
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.svg': 'image/svg+xml',
  '.woff2': 'font/woff2',
};

function readFolder(folder: string) {
  const names = existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: 'utf8' }) : [];
  const files = names.filter((name) => statSync(join(folder, name)).isFile());
  return new Map(files.map((name) => [`/${name.replaceAll(sep, '/')}`, readFileSync(join(folder, name))]));
}

/** Each block of a `_headers` file is a path that ends in `*`, and then its headers. */
function headersFor(path: string, rules: string): [string, string][] {
  return rules.split(/\n(?=\/)/).flatMap((block) => {
    if (!path.startsWith(block.slice(0, block.indexOf('*')))) return [];
    return [...block.matchAll(/^ +([\w-]+): (.+)$/gm)].map(([, name = '', value = '']) => [name, value]);
  });
}

/**
 * Stands in for Cloudflare's static assets, whose simulation would put two more workers in front of every call.
 * The folder is read once, so that a new build cannot take files from under an open page.
 */
export function assetsBinding(folder: string) {
  let files: ReturnType<typeof readFolder> | undefined;
  return ({ url }: { url: string }) => {
    files ??= readFolder(folder);
    const path = new URL(url).pathname.replace(/^\/$/, '/index.html');
    const [content, type] = [files.get(path), CONTENT_TYPES[extname(path)]];
    if (!content || !type) return new Response(null, { status: 404 });
    const headers = headersFor(path, files.get('/_headers')?.toString() ?? '');
    return new Response(content, { headers: [...headers, ['content-type', type]] });
  };
}
