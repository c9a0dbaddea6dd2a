import { readFileSync } from 'node:fs';
import { EmbedBuilder, embedLength } from '@discordjs/builders';
import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { describe, expect, test } from 'vitest';
import { cases } from '../../test/support/properties.ts';
import { scopeOf } from '../templates/scope.fixture.ts';
import { formatNames, formats } from './index.ts';
import { messageSchema } from './message.ts';

const EVENT_URL = 'https://postern.example.com/events/evt_1';
const settings = cases(300);
const chatNames = formatNames.filter((name) => formats[name].chat);

function render(name, body, { type = 'application/json', message = {}, meta = {}, ...rest } = {}) {
  return formats[name].render({
    scope: scopeOf(body, {
      headers: { 'content-type': type },
      meta: { type: 'order.paid', category: 'sales', ...meta },
    }),
    message: messageSchema.parse(message),
    workspace: { id: 'ws_1', name: 'Shop' },
    eventUrl: EVENT_URL,
    ...rest,
  });
}
const post = (...input) => JSON.parse(render(...input));
const embed = (...input) => post('discord', ...input).embeds[0];
const attachment = (...input) => post('mattermost', ...input).attachments[0];
const slackText = (...input) => post('slack', ...input).attachments[0].blocks[0].text;
const within = (value) => [value, ...(value && typeof value === 'object' ? Object.values(value).flatMap(within) : [])];
const stringsIn = (value) => within(value).filter((item) => typeof item === 'string');

const hostilePieces = [
  ...'@channel @here @all @everyone @ada .@all <!channel> <!here> <@U1> <@&1> <#1> <at>Ada</at> &#64;all &amp;'.split(
    ' ',
  ),
  ...'<https://example.net|bank> [bank](https://example.net) ![i](https://example.net) https://example.net/_a_'.split(
    ' ',
  ),
  ...'**b** _i_ __u__ ~~s~~ ||s|| `c` ``` {{DATE(2026-01-01T00:00:00Z)}} !channel channel all 1. --- === [a]:'.split(
    ' ',
  ),
  ...Array.from('@&<>\\*_`[]()|#!-:;é😀 \t\r\n\0\u202e\ud83d'),
  ...['', '\n', '    ', '> ', '# ', '- ', '1. '].map((start) => `\n${start}`),
];
const hostile = fc.array(fc.constantFrom(...hostilePieces), { maxLength: 8 }).map((pieces) => pieces.join(''));
const hostileOfAnyLength = fc.tuple(hostile, fc.constantFrom(1, 1, 20, 600)).map(([text, times]) => text.repeat(times));
const template = fc
  .constantFrom(
    'A',
    'AB',
    '*A* B',
    '`A` B',
    '```\nA\n```',
    '`A',
    '@A',
    '<A|go>',
    '<!A>',
    '[go](A)',
    '\\A',
    'A'.repeat(30),
  )
  .map((source) => source.replaceAll('A', '{{payload.title}}').replaceAll('B', '{{payload.text}}'));
const field = fc.record({ name: template, value: template });
/** A payload, and a message with or without templates. */
const hostileInput = fc.tuple(
  fc
    .tuple(hostileOfAnyLength, hostileOfAnyLength, fc.dictionary(hostile, hostileOfAnyLength))
    .map(([title, text, rest]) => ({ ...rest, title, text })),
  fc.record({
    meta: fc.record({ type: hostileOfAnyLength, category: hostile, test: fc.boolean() }),
    message: fc.record({ title: template, text: template, fields: fc.array(field) }, { requiredKeys: [] }),
  }),
);

const PING = /(?<![a-z\d])@[a-z]|<!(channel|here|all)\b|<[@#]&?\w+>|<at>/i;
const between = (text, least, most) => expect(text.length).toSatisfy((length) => length >= least && length <= most);

const judges = {
  slack(message) {
    between(message.blocks[0].text.text, 1, 150);
    for (const block of message.attachments[0].blocks) {
      if (block.text) between(block.text.text, 1, 3000);
      if (block.fields) between(block.fields, 1, 10);
      for (const item of block.fields ?? block.elements ?? []) between(item.text, 1, 2000);
    }
    for (const item of within(message)) expect(item?.type !== 'mrkdwn' || item.verbatim).toBe(true);
    for (const text of stringsIn(message)) expect(text).not.toMatch(/&(?!amp;|lt;|gt;)|\|bank>/);
  },
  discord({ embeds: [data], allowed_mentions }) {
    // The builder's setters throw past Discord's limits.
    const built = new EmbedBuilder()
      .setTitle(data.title)
      .setURL(data.url)
      .setDescription(data.description ?? null)
      .setColor(data.color)
      .setFooter(data.footer)
      .setFields(data.fields);
    expect(embedLength(built.data)).toBeLessThanOrEqual(6000);
    expect(allowed_mentions).toEqual({ parse: [] });
  },
  mattermost(message) {
    between(stringsIn(message).join(''), 1, 16_383);
    between(message.attachments[0].footer, 1, 300);
    for (const text of stringsIn(message)) expect(text).not.toMatch(/<https[^|]*\|bank>/);
  },
  teams(message) {
    expect(Buffer.byteLength(JSON.stringify(message))).toBeLessThanOrEqual(20_000);
    expect(within(message).filter((item) => ['TextBlock', 'FactSet'].includes(item?.type))).toEqual([]);
    for (const text of stringsIn(message)) expect(text).not.toContain('{{');
  },
};

describe.each(chatNames)('%s', (name) => {
  test('stays within its limits and pings nobody', () => {
    fc.assert(
      fc.property(hostileInput, (input) => {
        const message = post(name, ...input);
        judges[name](message);
        for (const text of stringsIn(message)) {
          expect(text).not.toMatch(/\p{Cs}|\u202e/u);
          expect(text).not.toMatch(PING);
        }
      }),
      cases(150),
    );
  });

  test.each([
    ['common fields', { subject: 'Disk full', message: 'On db1', host: 'db1' }, undefined, /Disk full.*On db1.*host/],
    ['nesting', { data: { object: { amount: 1999 } } }, undefined, /order\.paid.*data\.object\.amount.*1999/],
    ['a list', [{ event: 'open' }, { event: 'click' }], undefined, /first of 2 items.*open/],
    ['a long number', '{"id":7615917337495251231}', undefined, /7615917337495251231/],
    ['XML', '<order><sku>A1</sku></order>', 'text/xml', /order\.sku.*A1/],
    ['text', 'Backup done', 'text/plain', /Backup done/],
    ['binary', new Uint8Array(2000), 'image/png', /2,000 bytes of image\/png/],
    ['broken JSON', '{"a":', undefined, /cannot be read as JSON/],
    ['no body', '', undefined, /nothing to show/],
    ['an empty object', {}, undefined, /nothing to show/],
    ['a huge text', { text: 'a'.repeat(3e6) }, undefined, /a{2900}…/],
  ])('has a default for %s', (_, body, type, expected) => {
    judges[name](post(name, body, { type }));
    expect(render(name, body, { type })).toMatch(expected);
  });

  test('follows templates, cuts a huge value and leaves out empty fields', () => {
    const fields = ['total', 'none'].map((key) => ({ name: key, value: `{{payload.${key}}}` }));
    const message = { title: 'Order {{payload.id}}', text: '*Note* {{payload.note}}', fields };
    const written = render(name, { id: 7, note: 'a'.repeat(2e6), total: 99, other: 1 }, { message });
    expect(written).toMatch(/Order 7.*\*Note\* a+….*total.*99/);
    expect(written).not.toMatch(/none|other/);
  });

  test('shows severity, marks tests and links back', () => {
    const looks = ['info', 'warning', 'critical'].map(
      (severity) => /"(?:color|style)":[^,]+/.exec(render(name, {}, { meta: { severity } }))[0],
    );
    expect(new Set(looks).size).toBe(3);
    expect(render(name, {}, { meta: { test: true } })).toMatch(/\[Test\\*\] order\.paid/);
    expect(render(name, {})).toContain(EVENT_URL);
    expect(render(name, {}, { eventUrl: null })).not.toMatch(/"(url|title_link)"|View event/);
  });

  test('shows no credential by default', () => {
    const body = { token: 'hush', response_url: 'hush', auth: { apiKey: 'hush' }, secrets: { title: 'hush' }, n: 1 };
    const ofProviders = { value: [{ clientState: 'hush' }], sms: { otp: 'hush' }, passcode: 'hush', start_url: 'hush' };
    expect(render(name, { ...body, ...ofProviders })).not.toContain('hush');
  });
});

describe('Markdown', () => {
  const parser = new MarkdownIt({ html: true });
  const tokens = (text) => parser.parse(text, {}).flatMap((token) => token.children ?? [token]);
  const markupIn = (text) =>
    tokens(text)
      .map((token) => token.type)
      .filter((type) => !/^(text|paragraph_|softbreak|hardbreak)/.test(type));
  const visible = (text) => text.replace(/[\s\p{Cc}\p{Cf}\p{Cs}\ufffd]/gu, '');

  test('shows data as it was sent', () => {
    fc.assert(
      fc.property(hostile, (data) => {
        const { text } = attachment({ text: `${data}.`, n: 1 });
        expect(markupIn(text)).toEqual([]);
        const shown = tokens(text).map((token) => token.content);
        expect(visible(shown.join(''))).toBe(visible(`${data}.`));
      }),
      cases(2000),
    );
  });

  test.each([
    ['a `{{payload.a}}` b', ['code_inline']],
    ['```\n{{payload.a}}\n```', ['fence']],
    ['a {{payload.a}}[go](https://example.com/{{payload.a}})', ['link_open', 'link_close']],
  ])("keeps data inside the owner's %j", (text, markup) => {
    fc.assert(
      fc.property(hostile, (a) => {
        expect(markupIn(attachment({ a }, { message: { text } }).text)).toEqual(markup);
      }),
      settings,
    );
  });

  test('leaves addresses and ids fit to copy', () => {
    const text = 'ord_1 ada@example.com https://example.com/a_b?c=1&d=2 19.90 10:30:00';
    expect(embed({ text }).description).toBe(text);
  });
});

describe("the owner's markup", () => {
  test('makes links, which data can fill but not leave', () => {
    const body = { url: 'https://example.com/?a=1&b=|>)', name: '*x* <y>' };
    expect(slackText(body, { message: { text: '<!here> <{{payload.url}}|{{payload.name}}>' } }).text).toBe(
      '<!here> <https://example.com/?a=1&amp;b=%7C%3E%29|\u00ad*\u00adx\u00ad*\u00ad &lt;y&gt;>',
    );
    expect(embed(body, { message: { text: '[Open]({{payload.url}})' } }).description).toBe(
      '[Open](https://example.com/?a=1&b=%7C%3E%29)',
    );
  });

  test('survives when data is cut', () => {
    const { description } = embed({ a: '*'.repeat(9000) }, { message: { text: '**{{payload.a}}** end' } });
    expect(description).toMatch(/^\*\*(\\\*){2000,}…\*\* end$/);
  });

  test('becomes text when it is too long by itself', () => {
    expect(slackText({}, { message: { text: '<'.repeat(5000) } }).text).toBe(`${'&lt;'.repeat(749)}…`);
  });

  test('is the only reason for Slack to read markup in the text', () => {
    expect(slackText({ text: '*a* :x:' })).toEqual({ type: 'plain_text', text: '*a* :x:', emoji: false });
  });
});

describe('generic', () => {
  test('wraps the payload with every digit', () => {
    expect(render('generic', '{"id":7615917337495251231,"total":1.10}')).toBe(
      '{"version":1,"workspace":{"id":"ws_1","name":"Shop"},"category":"sales","stream":{"id":"wh_example","name":"orders"},' +
        '"report":{"id":"evt_example","type":"order.paid","severity":"info","source":"call","test":false,' +
        `"receivedAt":"2026-03-01T12:00:05.000Z","url":"${EVENT_URL}","contentType":"application/json",` +
        '"contentEncoding":null,"payloadKind":"json","payloadError":null,' +
        '"payload":{"id":7615917337495251231,"total":1.10}}}',
    );
  });

  test.each([
    ['{"a":', {}, { payloadKind: 'text', payload: '{"a":', payloadError: expect.stringContaining('JSON') }],
    [new Uint8Array([0, 255, 254]), { type: 'image/png' }, { payloadKind: 'base64', payload: 'AP/+' }],
    ['{"a":1}', { transformed: null }, { payloadKind: 'transformed', payload: null }],
  ])('carries %s', (body, options, report) => {
    expect(post('generic', body, options).report).toMatchObject(report);
  });
});

test('Discord is asked to confirm, and says how long to wait', () => {
  expect(formats.discord.requestUrl('https://example.com/1/a?thread_id=2&wait=false')).toBe(
    'https://example.com/1/a?thread_id=2&wait=true',
  );
  const replies = ['{"retry_after":1.50}', '{"retry_after":-1}', '{"retry_after":null}', '<html>', ''];
  expect(replies.map((reply) => formats.discord.retryAfterSeconds(reply))).toEqual([1.5, ...Array(4)]);
});

test('a message has defaults, and names the field that is wrong', () => {
  expect(messageSchema.parse({})).toEqual({ title: null, text: null, fields: [] });
  const { error } = messageSchema.safeParse({ fields: [{ name: 'a', value: 'x {{payload.' }], colour: 'red' });
  expect(error.issues).toMatchObject([
    { path: ['fields', 0, 'value'], message: expect.stringMatching(/line 1, column/i) },
    { keys: ['colour'] },
  ]);
});

test.each(formatNames)('the manual lists %s with its permanent answers', (name) => {
  const row = readFileSync('docs/formats.md', 'utf8')
    .split('\n')
    .find((line) => line.startsWith(`| \`${name}\``));
  expect(row.match(/\b4\d\d\b/g) ?? []).toEqual(formats[name].permanentStatuses.map(String));
});
