// What to send: a file, standard input or an example.
import { isUtf8 } from 'node:buffer';
import { extname } from 'node:path';
import type { Command } from 'commander';
import { type Bytes, toBytes } from '../../core/bytes.ts';
import type { HeaderMap } from '../../core/ingress/call.ts';
import { CliError, messageOf } from '../errors.ts';
import { decodeText, inputName, readInput } from '../files.ts';
import { harmless, note } from '../output.ts';
import { collect } from '../parsers.ts';

export interface PayloadOptions {
  example?: string;
  header?: string[];
  contentType?: string;
  raw?: boolean;
}

export interface Payload {
  /** Without one, an example is sent. */
  body?: Bytes;
  example?: string;
  headers: HeaderMap;
}

const TYPES: Record<string, string> = {
  '.xml': 'application/xml',
  '.txt': 'text/plain',
  '.csv': 'text/csv',
  '.form': 'application/x-www-form-urlencoded',
  '.jsonl': 'application/x-ndjson',
  '.ndjson': 'application/x-ndjson',
  '.bin': 'application/octet-stream',
};

export const withPayload = (command: Command) =>
  command
    .option('-e, --example <name>', 'one of "postern examples"; by default the provider\'s own')
    .option('-H, --header <header>', 'a header, as "Name: value"; repeatable', collect)
    .option('--content-type <type>', "by default from the file's extension, else application/json")
    .option('--raw', 'send a JSON file byte for byte, with no check and even with a byte order mark');

function parseHeader(text: string): [string, string] {
  const [, name, value = ''] = /^\s*([\w-]+)\s*:\s*([ -~]*?)\s*$/.exec(text) ?? [];
  if (!name) throw new CliError('--header takes "Name: value", in ASCII on one line.', 'invalid');
  return [name.toLowerCase(), value];
}

/** No sender posts JSON with a byte order mark or as UTF-16, but editors save it so. */
function asSentJson(file: string, bytes: Bytes): Bytes {
  try {
    const text = decodeText(file, bytes);
    JSON.parse(text);
    const sent = toBytes(text);
    if (sent.length !== bytes.length) note(`${file} is sent as UTF-8 without a byte order mark.`);
    return sent;
  } catch (error) {
    const cause = error instanceof CliError ? error.message : `${file} is not JSON: ${harmless(messageOf(error))}.`;
    throw new CliError(`${cause} If it is meant as it is, give its --content-type, or --raw.`, 'invalid');
  }
}

export async function readPayload(file: string | undefined, options: PayloadOptions): Promise<Payload> {
  const { example, header = [], contentType, raw } = options;
  const headers = Object.fromEntries(
    (contentType ? [...header, `content-type: ${contentType}`] : header).map(parseHeader),
  );
  if (file === undefined) return { example, headers };
  if (example) throw new CliError('Give a file or --example, not both.', 'invalid');

  const type = (headers['content-type'] ??= TYPES[extname(file).toLowerCase()] ?? 'application/json');
  const bytes = await readInput(file);
  const isJson = /^application\/json/i.test(type) && !headers['content-encoding'] && !raw;
  return { headers, body: isJson ? asSentJson(inputName(file), bytes) : bytes };
}

/** The same payload as the body of a request for a test event, which carries text. */
export function asTest({ body, example, headers }: Payload) {
  if (body && !isUtf8(body))
    throw new CliError(
      'A test event takes only UTF-8 text. "postern send" with the secret takes any bytes.',
      'invalid',
    );
  return { example, headers, body: body && Buffer.from(body).toString() };
}
