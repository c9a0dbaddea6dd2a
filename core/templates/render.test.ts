import { describe, expect, test, vi } from 'vitest';
import { KiB, MiB } from '../units.ts';
import { boundedCache } from './cache.ts';
import { hasPlaceholders, render, TemplateError } from './index.ts';
import { scopeOf } from './scope.fixture.ts';

const typed = (body, type) => scopeOf(body, { headers: { 'content-type': type } });

describe('reading', () => {
  const scope = scopeOf('{"a.b":1,"größe":"L","@id":"x","list":[[1,2]],"__proto__":{"p":1},"t":"{{meta.eventId}}"}', {
    headers: { 'x-github-event': 'push' },
    query: 'hub.challenge=4&q=a+b%26&q=2&__proto__=p',
  });

  test.each([
    ['{{payload["a.b"]}} {{payload[\'a.b\']}} {{payload[\\"a.b\\"]}}', '1 1 1'],
    ['{{ payload.größe }}{{\r\n\tpayload.@id\u00a0}}', 'Lx'],
    ['{{payload.list[0][1]}} {{payload.list.0.0}} {{payload.list}}', '2 1 [[1,2]]'],
    ['{{payload.__proto__.p}}', '1'],
    ['[{{payload.constructor}}{{payload.list.length}}{{headers.constructor}}{{payload.no.such[3]}}]', '[]'],
    ['{{headers.X-GitHub-Event}} ${Webhook::Headers.X-GITHUB-EVENT | upper}', 'push PUSH'],
    ['${Webhook::Headers}', '{"content-type":["application/json"],"x-github-event":["push"]}'],
    ['{{query.hub.challenge}} {{query.q}} {{query.__proto__}}', '4 a b& p'],
    ['${Webhook::Query}', '{"hub.challenge":["4"],"q":["a b&","2"],"__proto__":["p"]}'],
    ['${Webhook::Body.list[0][0]}', '1'],
    ['{{payload.t}}', '{{meta.eventId}}'],
    ['${{payload["a.b"]}} ${HOME} }} { {', '$1 ${HOME} }} { {'],
    ['{{"{{"}}x{{"}}"}} {{"${Webhook::Body}"}} {{"a\\n\\u00e9\\d"}}', '{{x}} ${Webhook::Body} a\né\\d'],
  ])('%s', (source, output) => {
    expect(render(source, scope, 'text')).toBe(output);
  });

  test('XML is read from its root, and one element is a list of one', () => {
    const xml = typed('<order><line><sku>A</sku></line></order>', 'application/xml');
    expect(render('{{payload.order.line.sku}} {{payload.order.line | map("sku")}}', xml, 'text')).toBe('A ["A"]');
  });

  test('the body is parsed only if the template reads it', () => {
    const broken = scopeOf('{"a":');
    const parse = vi.spyOn(broken.payload, 'parse');
    expect(render('{{meta.webhookName | default(payload.a)}} ${Webhook::Body}', broken, 'text')).toBe('orders {"a":');
    expect(parse).not.toHaveBeenCalled();
    expect(() => render('x {{payload.a}}', broken, 'text')).toThrow(/^\{\{payload.a\}\}: .*cannot be read as JSON/);
  });

  test('placeholders are told from other braces', () => {
    expect(['{{payload}}', 'a ${Webhook::Body}', '{{'].map(hasPlaceholders)).toEqual([true, true, true]);
    expect(['', '{"a":{"b":1}}', '${HOME}'].map(hasPlaceholders)).toEqual([false, false, false]);
  });
});

describe('the whole body', () => {
  test.each([
    ['application/json', '\uFEFF{ "a": 1.10 }', '{ "a": 1.10 }', '{ "a": 1.10 }'],
    ['application/json', '{"a":1},"b":2', '{"a":1},"b":2', '"{\\"a\\":1},\\"b\\":2"'],
    ['application/xml', '<a b="1"/>', '<a b="1"/>', '"<a b=\\"1\\"/>"'],
    ['text/plain', 'one\ntwo', 'one\ntwo', '"one\\ntwo"'],
    ['application/x-www-form-urlencoded', 'a=1', 'YT0x', '"YT0x"'],
    ['application/x-www-form-urlencoded', '{"a":1}', '{"a":1}', '{"a":1}'],
    ['image/png', new Uint8Array([0, 255, 1]), 'AP8B', '"AP8B"'],
    ['application/json', '', '', '""'],
  ])('%s %j', (type, body, asText, asJson) => {
    expect(render('${Webhook::Body}', typed(body, type), 'text')).toBe(asText);
    expect(render('${Webhook::Body}', typed(body, type), 'json')).toBe(asJson);
  });

  test('text too large to read fails instead of becoming Base64', () => {
    const large = typed(new Uint8Array(11 * MiB).fill(97), 'text/plain');
    expect(() => render('${Webhook::Body}', large, 'text')).toThrow('cannot be read');
  });

  test('a few MiB go through', () => {
    const value = { text: 'a "quoted" line é\n'.repeat(200_000) };
    const output = render('{"parsed":{{payload}},"text":"${Webhook::Body}"}', scopeOf(value), 'json');
    expect(output === JSON.stringify({ parsed: value, text: JSON.stringify(value) })).toBe(true);
  });
});

describe('options', () => {
  test('escape applies to data only', () => {
    const escape = (text) => text.replaceAll('*', '\\*');
    expect(render('*{{payload.a}}*', scopeOf({ a: '*b' }), 'text', { escape })).toBe('*\\*b*');
  });

  test.each([[{}], [{ id: null }], [{ id: '' }], [{ id: ' ' }], [{ id: [] }], [{ id: {} }]])(
    'strict refuses %j',
    (body) => {
      expect(() => render('order-{{payload.id}}', scopeOf(body), 'text', { strict: true })).toThrow(TemplateError);
    },
  );

  test('strict keeps 0, false and a default', () => {
    const source = '{{payload.a}}-{{payload.b}}-{{payload.c | default("x")}}';
    expect(render(source, scopeOf({ a: 0, b: false }), 'text', { strict: true })).toBe('0-false-x');
  });
});

describe('limits', () => {
  const scope = scopeOf({
    list: Array(2000).fill(1),
    text: 'a'.repeat(MiB),
    wide: '€'.repeat(MiB),
    long: 'a'.repeat(17 * KiB),
  });

  test.each([
    ['{{payload.list | map(payload.list | map(1)) | count}}', 'text', '1,000,000 steps'],
    ['{{payload.text | split("a") | count}}', 'text', '1,000,000 steps'],
    ['{{payload.list | map(payload.text)}}', 'json', '32 MiB of text'],
    ['{{payload.list | join(payload.text) | length}}', 'text', '32 MiB of text'],
    ['{{payload.long | replace("a", payload.text) | length}}', 'text', '32 MiB of text'],
    [`{{payload.long${' | hex'.repeat(40)} | length}}`, 'text', '32 MiB of text'],
    [`{{'"'${' | json'.repeat(60)} | length}}`, 'text', '32 MiB of text'],
    [`{{[payload.long]${' | map([item, item])'.repeat(60)}}}`, 'text', '32 MiB of text'],
    [`{{[1]${' | map([item])'.repeat(300)}}}`, 'text', 'deeper than 256'],
    ['{{payload.text}}'.repeat(17), 'text', '16 MiB'],
    ['{{payload.wide}}'.repeat(6), 'text', '16 MiB'],
    ['https://example.com/{{payload.long}}', 'url', '16 KiB'],
    ['{{payload.long}}', 'header', '8 KiB'],
  ])('case %# stops', (source, landing, limit) => {
    expect(() => render(source, scope, landing)).toThrow(limit);
  });

  test('the cache forgets its oldest entries', () => {
    const made = [];
    const cached = boundedCache(2);
    for (const key of 'abacba') cached(key, () => made.push(key));
    expect(made.join('')).toBe('abca');
  });
});
