import type { Path } from '../payloads/value.ts';
import { SourceError } from './errors.ts';

const SPACE = /\s*/y;
/** Wide enough for `x-github-event`, `@id`, `soap:Body`, `#text` and `größe`. */
const KEY = /[\p{L}\p{M}\p{N}_$@#:-]+/uy;
/** `\"` is how a quote comes out when a template is written inside a JSON string. */
const QUOTE = /\\"|["']/y;
const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t' };

/** A position in a template's source, and the tokens that can be read there. */
export class Reader {
  readonly source: string;
  offset: number;

  constructor(source: string, offset = 0) {
    this.source = source;
    this.offset = offset;
  }

  /** Moves past any space, and tells where the next token starts. */
  skipSpace(): number {
    this.match(SPACE);
    return this.offset;
  }

  /** Reads a sticky pattern exactly here. */
  match(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.offset;
    const text = pattern.exec(this.source)?.[0];
    this.offset += text?.length ?? 0;
    return text;
  }

  take(token: string): boolean {
    const found = this.source.startsWith(token, this.skipSpace());
    if (found) this.offset += token.length;
    return found;
  }

  expect(token: string): void {
    if (!this.take(token)) this.expected(`"${token}"`);
  }

  expectEnd(): void {
    if (this.skipSpace() < this.source.length) this.expected('the end');
  }

  expected(what: string): never {
    const [next] = this.source.slice(this.offset, this.offset + 2);
    throw new SourceError(`expected ${what} but found ${next ? JSON.stringify(next) : 'the end'}`, this.offset);
  }

  /** Reads entries separated by commas, up to and including `close`. */
  separated<T>(close: string, entry: (index: number) => T): T[] {
    const entries: T[] = [];
    while (!this.take(close)) {
      entries.push(entry(entries.length));
      if (this.take(',')) continue;
      this.expect(close);
      break;
    }
    return entries;
  }

  quoted(): string | undefined {
    const start = this.skipSpace();
    const quote = this.match(QUOTE);
    if (!quote) return undefined;

    let text = '';
    while (!this.source.startsWith(quote, this.offset)) {
      const char = this.match(/\\u[\da-fA-F]{4}|\\["'\\nrt]|./sy);
      if (char === undefined) throw new SourceError('this quote is never closed', start);
      if (char.length === 6) text += String.fromCharCode(parseInt(char.slice(2), 16));
      else text += char.length === 2 ? (ESCAPES[char[1]!] ?? char[1]) : char;
    }
    this.offset += quote.length;
    return text;
  }

  /** Reads any run of `.name`, `[0]` and `["a.b"]`. */
  path(): Path {
    const path: Path[number][] = [];
    for (let step = this.match(/[.[]/y); step; step = this.match(/[.[]/y)) {
      if (step === '.') {
        path.push(this.match(KEY) ?? this.expected('a name after "."'));
      } else {
        path.push(this.quoted() ?? Number(this.match(/\d{1,9}/y) ?? this.expected('a position or a quoted name')));
        this.expect(']');
      }
    }
    return path;
  }
}
