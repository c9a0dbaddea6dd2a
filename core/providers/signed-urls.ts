import type { Call } from '../ingress/call.ts';

/** A URL parser escapes these in a query, so Postern cannot see whether the sender did. */
const ADDED_ESCAPES = [/%27/g, /%(22|27|3C|3E|[89A-F][\dA-F](%[89A-F][\dA-F])+)/g];

function unescaped(text: string) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** The URLs that the sender of this call may have signed, the likeliest first. */
export function signedUrls({ url, otherOrigins = [] }: Call): string[] {
  const { origin, pathname, search } = new URL(url);
  const queries = [search, ...ADDED_ESCAPES.map((escapes) => search.replace(escapes, unescaped))];
  return [
    ...new Set([url, ...[origin, ...otherOrigins].flatMap((each) => queries.map((query) => each + pathname + query))]),
  ];
}
