// Looks names up on Cloudflare. `node:dns` asks the same resolver, but reports a server failure as a name that does not exist.
import { parseAddress } from '../../core/ingress/addresses.ts';

const RESOLVER_URL = 'https://cloudflare-dns.com/dns-query';
const NO_ERROR = 0;
const NO_SUCH_NAME = 3;

interface DnsReply {
  Status?: number;
  Answer?: { data: string }[] | null;
}

/** Gives nothing if the name's own servers failed. */
async function query(name: string, type: 'A' | 'AAAA', signal: AbortSignal): Promise<string[] | undefined> {
  const url = `${RESOLVER_URL}?${new URLSearchParams({ name, type }).toString()}`;
  const response = await fetch(url, { headers: { accept: 'application/dns-json' }, signal });
  const { Status, Answer } = await response.json<DnsReply>();
  if (typeof Status !== 'number') throw new Error('The resolver sent no DNS reply.');
  if (Status !== NO_ERROR && Status !== NO_SUCH_NAME) return undefined;
  // The answer also lists aliases.
  return (Answer ?? []).map(({ data }) => data).filter((data) => parseAddress(data));
}

/** A name's addresses, or none if it does not exist. Throws if the lookup fails. */
export async function lookUpOverHttps(name: string, signal: AbortSignal): Promise<string[]> {
  // One after the other, to stay within the runner's one connection.
  const answers = [await query(name, 'A', signal), await query(name, 'AAAA', signal)];
  const addresses = answers.flatMap((answer) => answer ?? []);
  // Some name servers fail every AAAA query, and their hosts can still be reached.
  if (addresses.length === 0 && answers.includes(undefined)) throw new Error(`The name servers of ${name} failed.`);
  return addresses;
}
