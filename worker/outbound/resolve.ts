import { LRUCache } from 'lru-cache';
import { parseAddress } from '../../core/ingress/addresses.ts';
import { MINUTE_MS, SECOND_MS } from '../../core/units.ts';
import type { Env } from '../env.ts';
import { TIMED_OUT, within } from '../sleep.ts';
import { isOutOfRequests } from './causes.ts';
import { lookUpOverHttps } from './dns-over-https.ts';

const LOOKUP_TIMEOUT_MS = 3 * SECOND_MS;

const cache = new LRUCache<string, { addresses: string[]; expiresAt: number }>({ max: 1000 });

async function lookUp(env: Env, host: string): Promise<string[]> {
  if (!env.RESOLVER) return lookUpOverHttps(host, AbortSignal.timeout(LOOKUP_TIMEOUT_MS));
  const response = await env.RESOLVER.fetch(`http://resolver/?name=${encodeURIComponent(host)}`);
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

export const whyUnresolved = (host: string, addresses: string[] | undefined) =>
  addresses ? `the name ${host} does not resolve` : `looking up ${host} failed`;

/** A host's addresses: none if the name does not exist, and nothing if the lookup failed. */
export async function addressesOf(env: Env, host: string): Promise<string[] | undefined> {
  if (parseAddress(host)) return [host];
  const cached = cache.get(host);
  if (cached && cached.expiresAt > Date.now()) return cached.addresses;
  const addresses = await within(LOOKUP_TIMEOUT_MS, lookUp(env, host)).catch((error: unknown) => {
    if (isOutOfRequests(error)) throw error;
  });
  // A resolver that is down must not take every target with it.
  if (addresses === TIMED_OUT || !addresses) return cached?.addresses;
  if (addresses.length > 0) cache.set(host, { addresses, expiresAt: Date.now() + MINUTE_MS });
  return addresses;
}
