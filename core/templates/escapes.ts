export const escapeJson = (text: string) => JSON.stringify(text).slice(1, -1);

/** Leaves only the unreserved characters of RFC 3986. Half a surrogate pair has no UTF-8, and becomes U+FFFD. */
export const escapeUrl = (text: string) =>
  encodeURIComponent(text.replace(/\p{Cs}/gu, '\uFFFD')).replace(
    /[!'()*]/g,
    (char) => `%${char.charCodeAt(0).toString(16).toUpperCase()}`,
  );

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };
const reference = (char: string) => ENTITIES[char] ?? `&#${char.charCodeAt(0)};`;

/** XML cannot hold most control characters, even as references. */
export const escapeMarkup = (text: string) =>
  text.replace(/[^\t\n\r -\uD7FF\uE000-\uFFFD\u{10000}-\u{10FFFF}]/gu, '\uFFFD').replace(/[&<>"'\r]/g, reference);

/** An XML parser would turn an attribute's tabs and line breaks into spaces. */
export const escapeAttribute = (text: string) => escapeMarkup(text).replace(/[\t\n]/g, reference);
