import { base64 } from '@scure/base';
import { relayedHeaders } from '~core/delivery/relay-headers.ts';
import type { HeaderMap } from '~core/ingress/call.ts';
import { KiB } from '~core/units.ts';

export interface StoredRequest {
  method: string;
  url: string;
  query: string;
  headers: HeaderMap;
}

/** Linux refuses an argument above 128 KiB. */
const ARGUMENT_BYTES = 100 * KiB;
/** What a terminal would act on or change when it is pasted, and bytes that are not UTF-8. */
const UNPASTABLE = /[^\P{C}\n]|\uFFFD/u;

const quote = (text: string) => `'${text.replaceAll("'", `'\\''`)}'`;

/** A POSIX shell command that sends the same bytes again. Masked credentials are left out. */
export function curlCommand({ method, url, query, headers }: StoredRequest, bytes: Uint8Array) {
  const text = new TextDecoder('utf-8', { ignoreBOM: true }).decode(bytes);
  const isPlain = bytes.length <= ARGUMENT_BYTES && !UNPASTABLE.test(text);
  // A delivery replaces these with its own, but here they are the sender's signature.
  const signature = Object.entries(headers).filter(([name]) =>
    /^(webhook-(id|timestamp|signature)|postern-signature)$/.test(name),
  );
  const sent = { 'content-type': '', ...relayedHeaders(headers), ...Object.fromEntries(signature) };
  const curl = [
    `curl --globoff -X ${quote(method)} ${quote(query ? `${url}?${query}` : url)}`,
    ...Object.entries(sent).map(
      ([name, value]) => `-H ${quote(`${name}: ${value.replace(/\p{Cc}/gu, ' ')}`.trimEnd())}`,
    ),
    isPlain ? `--data-raw ${quote(text)}` : '--data-binary @-',
  ].join(' \\\n  ');
  return isPlain ? curl : `printf %s ${quote(base64.encode(bytes))} | base64 -d | ${curl}`;
}
