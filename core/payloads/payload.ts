import { parse as parseContentType } from 'content-type';
import type { Bytes } from '../bytes.ts';
import type { HeaderMap } from '../ingress/call.ts';
import { payloadLimits } from '../limits.ts';
import { remembering } from '../remembering.ts';
import { LimitError, tooLarge } from './budget.ts';
import { textReader } from './charset.ts';
import { readForm } from './form.ts';
import { readMultipart } from './multipart.ts';
import { isGzip, unpack } from './unpack.ts';
import { type Value, parseJson, textOf, valueAt } from './value.ts';
import { readXml, xmlCharset } from './xml.ts';

type PayloadKind = 'json' | 'form' | 'multipart' | 'xml' | 'text';
type Parsed = { ok: true; kind: PayloadKind; value: Value } | { ok: false; reason: string };

/** What a media type claims. The first match counts, and a type that matches none is binary. */
const labels: [RegExp, PayloadKind][] = [
  [/[/+]json$|\/x-(?:amz-)?json(?:-[\d.]+)?$|^json$/, 'json'],
  [/^application\/x-www-form-urlencoded$/, 'form'],
  [/^multipart\/form-data$/, 'multipart'],
  [/[/+]xml$/, 'xml'],
  [/^$|^\*\/\*$|^text\b|\/(?:x-)?(?:text|ndjson|jsonl|yaml|javascript|graphql|jwt|csp-report)$/, 'text'],
];

const kindNames = { json: 'JSON', form: 'a form', multipart: 'multipart', xml: 'XML', text: 'text' };

const contentTypeOf = remembering((header): ContentType => {
  const { type, parameters } = parseContentType(header, { comma: true });
  const label = labels.find(([pattern]) => pattern.test(type))?.[1];
  return { type, label, charset: parameters.charset || undefined, boundary: parameters.boundary };
});

const strictReader = remembering((charset) => textReader(charset, { strict: true }));

/** A body that is parsed when first needed, and once. Nothing here throws. */
export class Payload {
  readonly bytes: Bytes;
  readonly #headers: HeaderMap;
  readonly #maxUnpackedBytes: number;
  #parsed: Parsed | undefined;
  #text: { value: string | undefined } | undefined;

  constructor(bytes: Bytes, headers: HeaderMap, maxUnpackedBytes = payloadLimits.parsedBytes) {
    this.bytes = bytes;
    this.#headers = headers;
    this.#maxUnpackedBytes = maxUnpackedBytes;
  }

  get isPacked(): boolean {
    return isGzip(this.bytes, this.#headers['content-encoding']);
  }

  parse(): Parsed {
    return (this.#parsed ??= this.#read());
  }

  at(...path: (string | number)[]): Value | undefined {
    const parsed = this.parse();
    return parsed.ok ? valueAt(parsed.value, path) : undefined;
  }

  /** A string, or a number as its exact digits. */
  textAt(...path: (string | number)[]): string | undefined {
    return textOf(this.at(...path));
  }

  /** The whole body, unpacked and decoded. Undefined for multipart, binary types and what cannot be read as text. */
  text(): string | undefined {
    try {
      this.#text ??= { value: this.#decode(this.#contentType()).text };
    } catch {
      this.#text = { value: undefined };
    }
    return this.#text.value;
  }

  #contentType(): ContentType {
    return contentTypeOf(this.#headers['content-type'] ?? '');
  }

  #unpack(): Bytes {
    return unpack(this.bytes, this.#headers['content-encoding'], this.#maxUnpackedBytes);
  }

  // `parse` does not keep the text: most calls never need it again, and it is as large as the value.
  #decode({ type, label, charset }: ContentType): { bytes: Bytes; text: string } {
    if (!label || label === 'multipart') throw new Error(`${type.slice(0, 100)} is not a type that is parsed`);
    const bytes = this.#unpack();
    if (bytes.length > payloadLimits.parsedBytes) throw tooLarge('it is');
    const declared = charset ?? (label === 'json' ? undefined : xmlCharset(bytes));
    return { bytes, text: this.#text?.value ?? strictReader(declared ?? 'utf-8')(bytes) };
  }

  #read(): Parsed {
    if (this.bytes.length === 0) return { ok: true, kind: 'text', value: '' };
    const contentType = this.#contentType();
    const { label, charset, boundary } = contentType;
    let kind = label;
    try {
      if (kind === 'multipart') return { ok: true, kind, value: readMultipart(this.#unpack(), boundary) };
      const { bytes, text } = this.#decode(contentType);
      kind = label === 'json' ? label : (apparentKind(text, contentType) ?? label);
      if (kind === 'form') return { ok: true, kind, value: readForm(bytes, text, charset) };
      try {
        if (kind === 'json') return { ok: true, kind, value: parseJson(text) };
        if (kind === 'xml') return { ok: true, kind, value: readXml(text) };
      } catch (error) {
        // "[ALERT] disk full" only looked like JSON.
        if (label !== 'text' || error instanceof LimitError) throw error;
      }
      return { ok: true, kind: 'text', value: text };
    } catch (error) {
      // A parser's message can quote the body.
      const cause = (error as Error).message.slice(0, 200).replace(/[\s\p{Cc}\p{Cs}]+/gu, ' ');
      return { ok: false, reason: `The body cannot be read${kind ? ` as ${kindNames[kind]}` : ''}: ${cause}` };
    }
  }
}

/** For what Postern looks up unasked, such as a type or a handshake. A small gzip body must not cost much CPU for that. */
export const shallowPayload = (bytes: Bytes, headers: HeaderMap) =>
  new Payload(bytes, headers, payloadLimits.shallowUnpackedBytes);

interface ContentType {
  type: string;
  label: PayloadKind | undefined;
  charset: string | undefined;
  boundary: string | undefined;
}

/** `curl -d` calls everything a form, and `fetch` and Amazon SNS call JSON text. */
function apparentKind(text: string, { type, label }: ContentType): PayloadKind | undefined {
  const start = text.trimStart();
  if (start.startsWith('{') || start.startsWith('[')) return 'json';
  return start.startsWith(label === 'form' || type === '' ? '<' : '<?xml') ? 'xml' : undefined;
}
