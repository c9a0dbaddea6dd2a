import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { packagePath } from '../../cli/package-path.ts';
import { type Page, pages, parsePage } from './pages.ts';

function brokenLinks(page: Page) {
  const relative = page.links.filter((link) => !URL.canParse(link));
  return relative.filter((link) => {
    const { pathname, hash } = new URL(link, `file:///${page.name}`);
    const name = decodeURIComponent(pathname.slice(1));
    const target = [page, ...pages].find((each) => each.name === name);
    if (!target) return !existsSync(packagePath(name));
    return hash !== '' && !target.anchors.includes(decodeURIComponent(hash.slice(1)));
  });
}

test.each(pages)('every relative link and anchor in $name leads somewhere', (page) => {
  expect(brokenLinks(page)).toEqual([]);
});

test('a missing file or anchor is noticed', () => {
  const good = '[a](#a-b) [b](#a-b-1) [c](api.md#errors) [d](../LICENSE) [e](https://example.com/x)';
  const bad = '[f](#c) [g](api.md#nothing) ![h](none.png) <img src="gone.png">';
  const page = parsePage('docs/sample.md', `# A, \`b\`\n## A b\n${good} ${bad}`);
  expect(brokenLinks(page)).toEqual(['#c', 'api.md#nothing', 'none.png', 'gone.png']);
});
