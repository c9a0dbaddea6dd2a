import type { Reading } from '../../core/api/listen.ts';
import { type Bytes, toBytes } from '../../core/bytes.ts';
import { DOWNLOAD_TYPE, INERT_HEADERS } from '../respond.ts';

/** One line of JSON, then the body's bytes as fast as the listener takes them. */
export function framed(reading: Reading, content: Bytes | ReadableStream = new Uint8Array(), whenSent?: () => void) {
  const { readable, writable } = new IdentityTransformStream();
  const write = async () => {
    const writer = writable.getWriter();
    await writer.write(toBytes(`${JSON.stringify(reading)}\n`));
    if (content instanceof ReadableStream) {
      writer.releaseLock();
      return content.pipeTo(writable);
    }
    await writer.write(content);
    await writer.close();
  };
  // A listener that gets less than the line promised reads the event again.
  void write()
    .catch(() => {})
    .finally(whenSent);
  return new Response(readable, { headers: { ...INERT_HEADERS, 'content-type': DOWNLOAD_TYPE } });
}
