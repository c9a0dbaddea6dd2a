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

/** The charset that a form's field names, if it is one that forms are sent in. The field may mean something else. */
export const legacyCharset = (field = '') =>
  /^(?:windows-125\d|iso-8859-\d\d?|shift_jis|euc-jp|euc-kr|gbk|big5)\b/i.exec(field)?.[0];

/** Far more than any sender needs. It bounds the work of reading a `charsets` field. */
export const CHARSETS_FIELD_BYTES = 4000;

/** By field name, the readers that a form's `charsets` field asks for. SendGrid sends `{"text":"iso-8859-1"}`. */
export function fieldReaders(charsets: string | null | undefined) {
  const readers = new Map<string, ReturnType<typeof textReader>>();
  for (const [name, charset] of Object.entries(attempt(() => JSON.parse(charsets ?? '{}') as object) ?? {})) {
    // The names come from emails, and one that is unknown must not cost the other fields.
    const reader = typeof charset === 'string' && attempt(() => textReader(charset));
    if (reader) readers.set(name, reader);
  }
  return readers;
}

function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
