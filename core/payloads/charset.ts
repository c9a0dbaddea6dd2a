/** A reader of text in one charset. A strict one refuses bytes that the charset lacks; else they become U+FFFD. */
export function textReader(charset = 'utf-8', { strict = false } = {}): (bytes: Uint8Array) => string {
  let decoder: InstanceType<typeof TextDecoder>;
  try {
    decoder = new TextDecoder(charset, { fatal: strict, ignoreBOM: false });
  } catch {
    throw new Error(`its charset "${charset.slice(0, 40)}" is unknown`);
  }
  // Node 20 misreads windows-1252 ("€", curly quotes) except as a stream.
  const stream = decoder.encoding === 'windows-1252';
  return (bytes) => {
    try {
      return decoder.decode(bytes, { stream });
    } catch {
      throw new Error(`it is not ${decoder.encoding} text; the sender must name its charset in Content-Type`);
    }
  };
}
