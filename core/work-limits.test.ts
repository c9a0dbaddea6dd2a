// Each limit that is met while an event is read or rendered: work at the limit is done, and one more is refused.
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { joinBytes } from './bytes.ts';
import { payloadLimits, runLimits, templateLimits } from './limits.ts';
import { Budget as PayloadBudget } from './payloads/budget.ts';
import { bindParams } from './runs/params.ts';
import { Budget } from './templates/budget.ts';
import { render } from './templates/index.ts';
import { scopeOf } from './templates/scope.fixture.ts';

const parse = (body, headers = {}) => render('{{payload | length}}', scopeOf(body, { headers }), 'text');
const rendered = (length: number, source: string, landing) =>
  render(source, scopeOf({ a: 'a'.repeat(length) }), landing);

const jsonOf = (bytes: number) => '[]'.padEnd(bytes);
const GZIP = { 'content-encoding': 'gzip' };
const MULTIPART = { 'content-type': 'multipart/form-data; boundary=b' };
const PART = '--b\r\nContent-Disposition: form-data; name="a"\r\n\r\n1\r\n';
const XML = { 'content-type': 'application/xml' };
const ORIGIN = 'https://example.com/';
const HALF = templateLimits.outputBytes / 2;

function bind(length: number) {
  bindParams({ a: 'a{{payload.a}}' }, scopeOf({ a: 'a'.repeat(length - 1) }), (_, reason) => {
    throw new Error(reason);
  });
}

test.each([
  ['parsed text', payloadLimits.parsedBytes, (n) => parse(jsonOf(n)), 'larger than 10 MiB'],
  ['unpacked text', payloadLimits.parsedBytes, (n) => parse(gzipSync(jsonOf(n)), GZIP), 'larger than 10 MiB'],
  [
    'joined gzip streams',
    payloadLimits.gzipMembers,
    (n) => parse(joinBytes([gzipSync('[]'), ...Array(n - 1).fill(gzipSync(' '))]), GZIP),
    'gzip streams',
  ],
  ['multipart parts', payloadLimits.multipartParts, (n) => parse(`${PART.repeat(n)}--b--`, MULTIPART), '1000'],
  [
    'the nesting of XML',
    payloadLimits.depth,
    (n) => parse('<a>'.repeat(n) + '</a>'.repeat(n), XML),
    'nested more than',
  ],
  ["a parse's memory", payloadLimits.memoryBytes, (n) => new PayloadBudget().addText('a'.repeat(n)), 'MiB of memory'],
  [
    'output',
    templateLimits.outputBytes,
    (n) => rendered(HALF, '{{payload.a}}'.repeat(2) + 'a'.repeat(n - 2 * HALF), 'text'),
    'limit',
  ],
  [
    'a rendered URL',
    templateLimits.urlBytes,
    (n) => rendered(n - ORIGIN.length, `${ORIGIN}{{payload.a}}`, 'url'),
    'limit',
  ],
  ['a rendered header', templateLimits.headerBytes, (n) => rendered(n, '{{payload.a}}', 'header'), 'limit'],
  ['steps', templateLimits.steps, (n) => new Budget().spendSteps(n), 'steps'],
  ['text handled', templateLimits.workChars, (n) => new Budget().spendChars(n), 'MiB of text'],
  [
    'digits before the point',
    templateLimits.numberDigits,
    (n) => rendered(0, `{{${'1'.repeat(n)} | plus(1)}}`, 'text'),
    'digits',
  ],
  [
    'digits after the point',
    templateLimits.numberDigits,
    (n) => rendered(0, `{{0.${'1'.repeat(n)} | plus(1)}}`, 'text'),
    'digits',
  ],
  ["a parameter's value", runLimits.paramBytes, bind, 'larger than the limit'],
])('%s stops at %i', (_, limit, work, reason) => {
  expect(() => work(limit)).not.toThrow();
  expect(() => work(limit + 1)).toThrow(reason);
});
