import { expect, test } from 'vitest';
import { usePostern } from '../support/index.ts';
import { relay } from '../support/scenario.ts';

const postern = usePostern();

function multipart(fields: Record<string, string | Buffer>) {
  const parts = Object.entries(fields).flatMap(([name, value]) => [
    `--x\r\nContent-Disposition: form-data; name="${name}"\r\n\r\n`,
    value,
    '\r\n',
  ]);
  const body = Buffer.concat([...parts, '--x--\r\n'].map((part) => Buffer.from(part)));
  return [body, { 'content-type': 'multipart/form-data; boundary=x' }];
}

const latin1 = (text: string) => Buffer.from(text, 'latin1');
const charsets = '{"subject":"UTF-8","text":"iso-8859-1","html":"unknown-8bit","to":null}';

test.each([
  ["SendGrid's charsets", multipart({ subject: 'thé', text: latin1('café'), html: '', charsets })],
  ['a multipart _charset_', multipart({ _charset_: 'windows-1252', subject: latin1('thé'), text: latin1('café') })],
  ['charsets that are no JSON', multipart({ subject: 'thé', text: 'café', charsets: 'latin1, utf8' })],
  [
    'charsets in a plain form',
    [
      `subject=th%C3%A9&text=caf%E9&charsets=${encodeURIComponent(charsets)}`,
      { 'content-type': 'application/x-www-form-urlencoded' },
    ],
  ],
])('each field is read in its own charset: %s', async (_name, call) => {
  const transform = '["{{payload.subject}}","{{payload.text}}"]';
  const { deliver, receiver } = await relay(postern, { destination: { transform } });
  await deliver(...call);
  expect(JSON.parse(receiver.requests[0].text)).toEqual(['thé', 'café']);
});
