import { type Bytes, toText } from '../bytes.ts';
import type { HeaderMap } from '../call.ts';
import { type Value, parseJson, textOf, valueAt } from './value.ts';

export type PayloadKind = 'json' | 'form' | 'multipart' | 'xml' | 'text';
export type Parsed = { ok: true; kind: PayloadKind; value: Value } | { ok: false; reason: string };

/** A body that is parsed when first needed, and once. Nothing here throws. */
export class Payload {
  readonly bytes: Bytes;
  readonly #headers: HeaderMap;
  #parsed: Parsed | undefined;

  constructor(bytes: Bytes, headers: HeaderMap) {
    this.bytes = bytes;
    this.#headers = headers;
  }

  parse(): Parsed {
    return (this.#parsed ??= this.#read());
  }

  at(...path: (string | number)[]): Value | undefined {
    const parsed = this.parse();
    return parsed.ok ? valueAt(parsed.value, path) : undefined;
  }

  textAt(...path: (string | number)[]): string | undefined {
    return textOf(this.at(...path));
  }

  text(): string | undefined {
    return toText(this.bytes);
  }

  #read(): Parsed {
    const text = toText(this.bytes);
    const type = this.#headers['content-type'] ?? '';
    try {
      return { ok: true, kind: 'json', value: parseJson(text) };
    } catch (error) {
      if (type.includes('json')) return { ok: false, reason: `The body is not valid JSON: ${String(error)}` };
      if (!type.includes('urlencoded')) return { ok: true, kind: 'text', value: text };
      return { ok: true, kind: 'form', value: Object.fromEntries(new URLSearchParams(text)) };
    }
  }
}
