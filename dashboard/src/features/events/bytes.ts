import type { Bytes } from '~core/bytes.ts';
import type { HeaderMap } from '~core/ingress/call.ts';
import { textReader } from '~core/payloads/charset.ts';
import { unpack } from '~core/payloads/unpack.ts';

/** The body as text, unpacked and in its own charset. Undefined if it is not text. */
export function textOfBody(bytes: Bytes, headers: HeaderMap) {
  const charset = /charset="?([\w-]+)/i.exec(headers['content-type'] ?? '')?.[1];
  try {
    const text = textReader(charset, { strict: true })(unpack(bytes, headers['content-encoding']));
    return text.includes('\0') ? undefined : text;
  } catch {
    return undefined;
  }
}

const ROW_BYTES = 16;
const hex = (value: number, digits: number) => value.toString(16).padStart(digits, '0');

export function hexDump(bytes: Uint8Array) {
  return Array.from({ length: Math.ceil(bytes.length / ROW_BYTES) }, (_, index) => {
    const row = [...bytes.subarray(index * ROW_BYTES, (index + 1) * ROW_BYTES)];
    const digits = row.map((byte) => hex(byte, 2)).join(' ');
    const letters = String.fromCharCode(...row).replace(/[^ -~]/g, '.');
    return `${hex(index * ROW_BYTES, 8)}  ${digits.padEnd(ROW_BYTES * 3)} ${letters}`;
  }).join('\n');
}
