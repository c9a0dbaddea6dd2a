/** Bytes over an ordinary buffer, which is what WebCrypto and `fetch` take. */
export type Bytes = Uint8Array<ArrayBuffer>;

const encoder = new TextEncoder();
const decoder = new TextDecoder();

export const toBytes = (text: string) => encoder.encode(text) as Bytes;
export const toText = (bytes: Uint8Array) => decoder.decode(bytes);

export function joinBytes(parts: readonly (string | Uint8Array)[]): Bytes {
  const chunks = parts.map((part) => (typeof part === 'string' ? toBytes(part) : part));
  const joined = new Uint8Array(chunks.reduce((total, chunk) => total + chunk.length, 0));
  let offset = 0;
  for (const chunk of chunks) {
    joined.set(chunk, offset);
    offset += chunk.length;
  }
  return joined;
}

export const randomBytes = (length: number): Bytes => crypto.getRandomValues(new Uint8Array(length));
