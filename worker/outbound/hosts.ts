import { hostOf, targetProblem } from '../../core/delivery/targets.ts';
// The address rules of the one door out, for connections that are not HTTP.
import { inRanges, parseAddress } from '../../core/ingress/addresses.ts';
import { type Env, privateTargets } from '../env.ts';
import { addressesOf, whyUnresolved } from './resolve.ts';

export type HostCheck =
  /** `host` is the spelling that was checked, so connect to that. Only a private target may go without TLS. */
  | { ok: true; host: string; isPrivate: boolean }
  /** `unresolved` may pass: the name does not exist yet, or looking it up failed. */
  | { ok: false; problem: string; unresolved: boolean };

export async function checkHost(env: Env, written: string): Promise<HostCheck> {
  const text = `https://${/^[^[]*:/.test(written) ? `[${written}]` : written}`;
  if (/[\s/\\?#@]|\]./.test(written) || !URL.canParse(text)) {
    return { ok: false, problem: 'this is not a host name', unresolved: false };
  }
  const url = new URL(text);
  const host = hostOf(url);
  const allowed = privateTargets(env);
  const addresses = await addressesOf(env, host);
  const problem = targetProblem(url, addresses ?? [], allowed);
  if (problem) return { ok: false, problem, unresolved: false };
  if (!addresses?.length) return { ok: false, problem: whyUnresolved(host, addresses), unresolved: true };
  return { ok: true, host, isPrivate: addresses.every((address) => inRanges(parseAddress(address)!, allowed)) };
}
