import { Gunzip } from 'fflate';
import { type Bytes, joinBytes } from '../bytes.ts';
import { payloadLimits } from '../limits.ts';
import { KiB } from '../units.ts';
import { LimitError, tooLarge } from './budget.ts';

/** Deflate expands about 1,000 times at most, so a bomb is noticed within 2 MiB of the limit. */
const STEP_BYTES = 2 * KiB;
/** Twice the largest stored block. Input that yields nothing piles up in the inflater, which copies it at each step. */
const BARREN_BYTES = 128 * KiB;

export const isGzip = (bytes: Bytes, contentEncoding = '') =>
  /gzip/i.test(contentEncoding) && bytes[0] === 0x1f && bytes[1] === 0x8b;

/** Undoes `Content-Encoding`. Some senders put a charset there, and some proxies unpack a body but leave the header. */
export function unpack(bytes: Bytes, contentEncoding = '', maxBytes = payloadLimits.parsedBytes): Bytes {
  const unsupported = /\b(?:br|zstd|deflate|compress)\b/i.exec(contentEncoding);
  if (unsupported) throw new Error(`it is packed with ${unsupported[0]}, and only gzip is unpacked`);
  return isGzip(bytes, contentEncoding) ? gunzip(bytes, maxBytes) : bytes;
}

function gunzip(bytes: Bytes, maxBytes: number): Bytes {
  const chunks: Uint8Array[] = [];
  let size = 0;
  let barren = 0;
  let members = 1;
  const stream = new Gunzip((chunk) => {
    if (chunk.length === 0) return;
    size += chunk.length;
    if (size > maxBytes) throw tooLarge('unpacked, it is', maxBytes);
    chunks.push(chunk);
    barren = 0;
  });
  stream.onmember = () => {
    if (++members > payloadLimits.gzipMembers) {
      throw new LimitError(`it joins more than ${payloadLimits.gzipMembers} gzip streams`);
    }
  };
  try {
    for (let at = 0; at < bytes.length; at += STEP_BYTES) {
      barren += STEP_BYTES;
      if (barren > BARREN_BYTES) throw new Error('a long stretch holds no data');
      stream.push(bytes.subarray(at, at + STEP_BYTES), at + STEP_BYTES >= bytes.length);
    }
  } catch (error) {
    if (error instanceof LimitError) throw error;
    throw new Error(`its gzip data is damaged (${(error as Error).message})`, { cause: error });
  }
  return joinBytes(chunks);
}
