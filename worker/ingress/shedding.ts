// Keeps a flood of refused calls away from the ledger, whose one thread the real sender needs.
import { LRUCache } from 'lru-cache';
import { Allowance } from '../../core/ingress/allowance.ts';
import { floodLimits } from '../../core/limits.ts';
import { SECOND_MS } from '../../core/units.ts';
import type { ShedCounts } from '../../durable-objects/protocol.ts';

interface Flood {
  allowance: Allowance;
  promptRefusals: Allowance;
  confirmedAt: number;
  /** Until then the ledger has no room for signed calls. */
  fullUntil: number;
  /** Not yet reported to the ledger. */
  shed: ShedCounts;
  reportAt: number;
}

const floods = new LRUCache<string, Flood>({ max: 5000 });

function floodAt(ledger: string): Flood {
  const flood = floods.get(ledger) ?? {
    allowance: new Allowance(floodLimits.burstCalls, floodLimits.callsPerSecond),
    promptRefusals: new Allowance(floodLimits.burstCalls, floodLimits.promptRefusalsPerSecond),
    confirmedAt: 0,
    fullUntil: 0,
    shed: { refused: 0, notKept: 0 },
    reportAt: 0,
  };
  floods.set(ledger, flood);
  return flood;
}

/**
 * What to do with an unaccepted call. A signed one goes to the ledger for as long as that has room. In a flood the
 * ledger is asked once a second, only to confirm the settings.
 */
export function triage(ledger: string, bodyBytes: number, signed: boolean, now: number): 'keep' | 'confirm' | 'shed' {
  const flood = floodAt(ledger);
  const cost = Math.max(1, Math.ceil(bodyBytes / floodLimits.bytesPerCall));
  const keep = signed ? now >= flood.fullUntil : flood.allowance.take(cost, now);
  if (!keep && now - flood.confirmedAt < SECOND_MS) return 'shed';
  flood.confirmedAt = now;
  return keep ? 'keep' : 'confirm';
}

/** How long a refusal waits. Waiting costs no CPU time, and slows a flood whose connections each wait for their answer. */
export const refusalDelayMs = (ledger: string, now: number) =>
  floodAt(ledger).promptRefusals.take(1, now) ? 0 : floodLimits.refusalDelaySeconds * SECOND_MS;

export function noteFull(ledger: string, until: number) {
  floodAt(ledger).fullUntil = until;
}

/** After stale settings, the next call must not be answered from the cache alone. */
export function distrust(ledger: string) {
  floodAt(ledger).confirmedAt = 0;
}

export const REPORT_DELAY_MS = SECOND_MS;

/** Counts a refusal that the ledger did not see. True if no report is on its way, so the caller is to send one. */
export function noteShed(ledger: string, badSignature: boolean, now: number): boolean {
  const flood = floodAt(ledger);
  flood.shed.refused += 1;
  flood.shed.notKept += Number(badSignature);
  if (now < flood.reportAt) return false;
  flood.reportAt = now + REPORT_DELAY_MS;
  return true;
}

export function takeShed(ledger: string): ShedCounts {
  const flood = floodAt(ledger);
  const { shed } = flood;
  Object.assign(flood, { shed: { refused: 0, notKept: 0 }, reportAt: 0 });
  return shed;
}
