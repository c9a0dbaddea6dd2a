import { parseMultipart } from '@remix-run/multipart-parser';
import { parse as parseContentType } from 'content-type';
import { payloadLimits } from '../limits.ts';
import { Budget, tooLarge } from './budget.ts';
import { textReader } from './charset.ts';
import { unwrapPayloadField } from './form.ts';
import { type Value, type ValueObject, addMember } from './value.ts';

/** Fields as text, and files as their name, type and size. A file's content is never copied. */
export function readMultipart(bytes: Uint8Array, boundary: string | undefined): Value {
  if (!boundary) throw new Error('its Content-Type names no boundary');
  const budget = new Budget();
  const fields: ValueObject = {};
  let textBytes = 0;
  const limits = { maxParts: payloadLimits.multipartParts, maxFileSize: Infinity, maxTotalSize: Infinity };
  for (const part of parseMultipart(bytes, { boundary, ...limits })) {
    const name = part.name ?? '';
    budget.addText(Object.entries(part.headers).join());
    if (part.isFile) {
      addMember(fields, name, { name: part.filename ?? null, type: part.mediaType ?? null, size: part.size });
      continue;
    }
    textBytes += part.size;
    if (textBytes > payloadLimits.parsedBytes) throw tooLarge('its fields are');
    const text = textReader(parseContentType(part.headers['content-type'] ?? '').parameters.charset)(part.bytes);
    budget.addText(text);
    addMember(fields, name, text);
  }
  return unwrapPayloadField(fields, budget);
}
