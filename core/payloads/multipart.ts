import { parseMultipart } from '@remix-run/multipart-parser';
import { parse as parseContentType } from 'content-type';
import { payloadLimits } from '../limits.ts';
import { Budget, tooLarge } from './budget.ts';
import { CHARSETS_FIELD_BYTES, fieldReaders, legacyCharset, textReader } from './charset.ts';
import { unwrapPayloadField } from './form.ts';
import { type Value, type ValueObject, addMember } from './value.ts';

/** Fields as text, and files as their name, type and size. A file's content is never copied. */
export function readMultipart(bytes: Uint8Array, boundary: string | undefined): Value {
  if (!boundary) throw new Error('its Content-Type names no boundary');
  const budget = new Budget();
  const fields: ValueObject = {};
  let textBytes = 0;
  const limits = { maxParts: payloadLimits.multipartParts, maxFileSize: Infinity, maxTotalSize: Infinity };
  const parts = Array.from(parseMultipart(bytes, { boundary, ...limits }), (part) => {
    budget.addText(Object.entries(part.headers).join());
    return part;
  });
  const declared = (name: string) =>
    parts.find((part) => part.name === name && !part.isFile && part.size <= CHARSETS_FIELD_BYTES)?.text;
  const readers = fieldReaders(declared('charsets'));
  const usual = textReader(legacyCharset(declared('_charset_') ?? declared('charset')));
  for (const part of parts) {
    const name = part.name ?? '';
    if (part.isFile) {
      addMember(fields, name, { name: part.filename ?? null, type: part.mediaType ?? null, size: part.size });
      continue;
    }
    textBytes += part.size;
    if (textBytes > payloadLimits.parsedBytes) throw tooLarge('its fields are');
    const { charset } = parseContentType(part.headers['content-type'] ?? '').parameters;
    const text = (charset ? textReader(charset) : (readers.get(name) ?? usual))(part.bytes);
    budget.addText(text);
    addMember(fields, name, text);
  }
  return unwrapPayloadField(fields, budget);
}
