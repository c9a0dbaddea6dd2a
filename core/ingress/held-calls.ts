// Calls that fail the signature check are held, so that they can be released once the secret is right.
import { heldCallLimits } from '../limits.ts';
import type { ReceivedCall } from '../providers/provider.ts';
import { headerOf } from '../providers/schemes/scheme.ts';
import { DAY_MS } from '../units.ts';
import type { Sender } from './routing.ts';

/** Whether the call has a signature or token, right or wrong, in the place where its provider puts one. */
export function isSigned({ provider, options }: Sender, call: ReceivedCall): boolean {
  if (provider.isSignedInBody) return provider.isSignedInBody(call);
  const { headers = [], query = [] } = provider.credentials?.(options) ?? {};
  return (
    [...provider.signatureHeaders(options), ...headers].some((name) => headerOf(call, name)) ||
    query.some((name) => new URL(call.url).searchParams.has(name))
  );
}

/** What a webhook has used of one UTC day's budget for signed calls. */
export interface HeldUsage {
  resetsAt: number;
  calls: number;
  bytes: number;
  notKept: number;
}

export const NO_USAGE: HeldUsage = { resetsAt: 0, calls: 0, bytes: 0, notKept: 0 };

export const usageAt = (usage: HeldUsage, now: number): HeldUsage =>
  now < usage.resetsAt ? usage : { ...NO_USAGE, resetsAt: now - (now % DAY_MS) + DAY_MS };

export const isBudgetUsedUp = ({ calls, bytes }: HeldUsage) =>
  calls >= heldCallLimits.callsPerDay || bytes >= heldCallLimits.bytesPerDay;
